package dev.lull.stream.partition;

import static dev.lull.testing.Client.each;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.stream.state.RowKind;
import dev.lull.stream.topics.Layout;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Timeline;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the stream adds around the rules: partitions, dedupe, rejections, edits and outages. */
class StreamRulesTest {

  private static final String DEBOUNCE = rule("strategy: debounce, window: 10");

  @Test
  void anEventInItsEntitysPartitionIsNotWrittenAgain() {
    SteppedStream stream = new SteppedStream(4, 1, DEBOUNCE + ", dedupe_window: 0", "");

    stream.read(new Partitioning(4).of("door"), event("a", "e", "door"));

    assertThat(stream.messages()).isZero();
    assertThat(releases(stream.at(10))).containsExactly("10:a");
  }

  @Test
  void anEntitysEventsKeepTheirOrderThoughTheirIdsAreCheckedElsewhere() {
    SteppedStream stream = new SteppedStream(4, 1, "", "");
    List<String> ids = IntStream.range(0, 100).mapToObj(n -> "e" + n).toList();

    for (String id : ids) {
      stream.read(2, event(id, "e", "door"));
      stream.read(2, event(id, "e", "door"));
      stream.deliverOne();
    }

    assertThat(each(stream.settle().released(), "event_id")).isEqualTo(ids);
  }

  @Test
  void anIdIsADuplicateInAnyPartitionAndForAnyEntityUntilItsWindowEnds() {
    SteppedStream stream = new SteppedStream(4, 1, "dedupe_window: 20", "");

    for (int partition = 0; partition < 4; partition++) {
      stream.read(partition, event("a", "e", "door-" + partition));
    }
    stream.settle().at(19.999).send(event("a", "e", "x")).at(20).send(event("a", "e", "x"));

    assertThat(releases(stream)).containsExactly("0:a", "20:a");
    assertThat(received(stream, "duplicate")).isEqualTo(4);
    assertThat(stream.at(41).rows(Layout.IDS, RowKind.SEEN_ID)).isZero();
  }

  @Test
  void aRejectedEventLeavesItsIdFreeAndStopsNothing() {
    SteppedStream stream =
        new SteppedStream(3, 1, rule("strategy: batch, window: 1, key: entity_id"), "");

    stream.send("{'event_id':'a','event_type':'e'}", "{oops", event("a", "e", "door")).at(1);

    assertThat(releases(stream)).containsExactly("1:a");
    assertThat(each(stream.rejected(), "reason"))
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("gave null"),
            reason -> assertThat(reason).startsWith("record in-0@7: invalid JSON"));
    assertThat(received(stream, "rejected")).isEqualTo(2);
  }

  @Test
  void dropWhenRedactFiltersAndPayloadApply() {
    SteppedStream stream =
        new SteppedStream(
            2,
            1,
            "drop_when: data.test == true, redact: data.email",
            "match: 'order.*', when: data.n > 1, payload: {all: '#{data}', id: '#{id}'}");

    stream.send(
        "{'event_type':'order.paid','data':{'n':2,'test':true}}",
        "{'event_type':'order.paid','data':{'n':1}}",
        "{'event_type':'other','data':{'n':3}}",
        "{'event_type':'order.paid','data':{'n':4,'email':'ann@example.org'}}",
        "ann@example.org");

    assertThat(stream.released())
        .map(Json::toString)
        .containsExactly("{\"all\":{\"n\":4},\"id\":null}");
    assertThat(stream.rejected()).singleElement().asString().doesNotContain("ann@");
    assertThat(received(stream, "dropped")).isOne();
  }

  @Test
  void aWindowTooLargeForItsTopicIsRejectedWholeInPieces() {
    SteppedStream stream =
        new SteppedStream(1, 1, rule("strategy: batch, window: 1, aggregation: collect"), "");
    String large = "{'event_type':'e','entity_id':'big','data':'" + "é".repeat(4000) + "'}";

    stream.send(large, large, large, large, event("a", "e", "small")).at(1);

    assertThat(releases(stream)).containsExactly("1:a");
    assertThat(stream.rejected())
        .hasSizeGreaterThan(1)
        .allMatch(piece -> piece.byteLength() < SteppedStream.MAX_BYTES - 128);
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    each(stream.rejected(), "base64")
        .forEach(p -> joined.writeBytes(Base64.getDecoder().decode(p)));
    Json rejection = JsonReader.parse(joined.toString(UTF_8));
    assertThat(rejection.at("sink").asText()).isEqualTo("out");
    assertThat(rejection.at("reason").asText()).contains("too large for topic out");
    assertThat(rejection.at("data").elements().map(Json::asText))
        .hasSize(4)
        .containsOnly("é".repeat(4000));
  }

  @Test
  void anEventTooLargeForTheStateIsRejected() {
    SteppedStream stream = new SteppedStream(2, 1, DEBOUNCE, "");

    stream.send("{'event_type':'e','entity_id':'x','data':'" + "a".repeat(39_000) + "'}");

    assertThat(each(stream.rejected(), "reason"))
        .isNotEmpty()
        .allMatch(r -> r.contains("repartition"));
    assertThat(stream.rows(Layout.WINDOWS, RowKind.KEY)).isZero();
  }

  @Test
  void aDeletionFollowsTheWindowsOfItsEntityWhicheverRuleTakesIt() {
    String rules =
        """
        coalesce: [
          {match: '*_updated', strategy: debounce, window: 60},
          {match: user_deleted, strategy: batch, window: 5, key: event_type}]""";
    for (int seed = 0; seed < 10; seed++) {
      SteppedStream stream = new SteppedStream(4, seed, rules, "");
      String file = "file-" + seed;

      stream.send(event("a", "name_updated", file), event("b", "body_updated", file));
      stream.send(event("c", "body_updated", "user"), event("d", "file_removed", file));
      stream.at(1).send(event("e", "user_deleted", "user")).at(100);

      assertThat(releases(stream)).containsExactly("0:a", "0:b", "0:d", "1:c", "6:e");
      assertThat(stream.released().get(0).at("source", "closed_by").asText()).isEqualTo("flush_on");
    }
  }

  @Test
  void aWindowKeepsItsSettingsUntilAnEventComesUnderEditedOnes() {
    SteppedStream stream = new SteppedStream(3, 1, DEBOUNCE, "");
    stream.send(event("a", "e", "busy"), event("b", "e", "idle")).at(2);

    stream.restart(rule("strategy: debounce, window: 30"), "");
    stream.send(event("c", "e", "busy")).at(40);

    assertThat(releases(stream)).containsExactly("2:a", "10:b", "32:c");
    assertThat(each(stream.released(), "source", "closed_by"))
        .containsExactly("edit", "quiet", "quiet");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", key: entity_id", ", key: data"})
  void anEditNeverLetsAnEntitysOlderEventFollowItsNewerOne(String key) {
    SteppedStream stream =
        new SteppedStream(3, 1, rule("strategy: debounce, window: 10" + key), "");
    stream.send(event("old", "e", "door")).at(1);

    stream.restart("coalesce: {match: 'e*', strategy: debounce, window: 1" + key + "}", "");
    stream.send(event("new", "e", "door")).at(20);

    assertThat(releases(stream)).containsExactly("1:old", "2:new");
  }

  @ParameterizedTest
  @CsvSource({
    "', key: data', ''",
    "'', ', key: data'",
    "', key: data', ', key: event_type'",
    "', key: data', ', when: data == 2'"
  })
  void anEditToOrFromARulesOwnKeyKeepsAnEntitysOrder(String before, String after) {
    for (int seed = 0; seed < 24; seed++) {
      SteppedStream stream =
          new SteppedStream(4, seed, rule("strategy: debounce, window: 60" + before), "");
      String door = "door-" + seed;
      stream.send(event("held", "e", door)).at(1);
      stream.read(0, event("under way", "e", door));

      // Instances restart one by one, so the other partitions may still have the former rules.
      String edited = rule("strategy: debounce, window: 1, emit: first" + after);
      stream.restart(edited, "", stream.tasks.subList(0, 1 + seed % 4));
      stream.send(event("new", "e", door)).at(100);

      assertThat(each(stream.released(), "event_id"))
          .as("seed %d", seed)
          .isNotEmpty()
          .isSortedAccordingTo(Comparator.comparing(List.of("held", "under way", "new")::indexOf));
    }
  }

  @Test
  void anEventUnderWayFollowsItsOlderWindowHoweverManyAnEditMoves() {
    SteppedStream stream =
        new SteppedStream(2, 2, rule("strategy: debounce, window: 60, key: data.k"), "");
    List<String> doors = keysIn(1, 2, "k", 200);
    doors.forEach(door -> stream.send(large("1 " + door, door)));
    doors.forEach(door -> stream.read(0, large("2 " + door, door)));

    stream.restart("", "");

    assertThat(idsByKey(stream.settle().at(60)))
        .hasSize(200)
        .allSatisfy((door, ids) -> assertThat(ids).containsExactly("1 " + door, "2 " + door));
  }

  @Test
  void aPartitionsEditAlsoFindsWhatItSentWhileAnothersWasBeingApplied() {
    String before = rule("strategy: debounce, window: 60, key: data.k") + ", dedupe_window: 0";
    SteppedStream stream = new SteppedStream(3, 2, before, "");
    keysIn(2, 3, "other", 150).forEach(door -> stream.send(large("1 " + door, door)));
    stream.restart("", "", stream.tasks.subList(0, 1));
    stream.tick();
    stream.deliverAll(0, 1);
    stream.deliverAll(1, 2);

    List<String> doors = keysIn(2, 3, "k", 10);
    doors.forEach(door -> stream.read(1, large("1 " + door, door)));
    stream.restart("", "", stream.tasks.subList(1, 2));
    stream.tick();
    stream.deliverAll(1, 2);

    // Partition 1 reads on once its edit leaves partition 2, so by then those must have closed.
    while (!stream.isInFlight(2, 0)) {
      stream.deliverAll(2, 2);
    }
    assertThat(idsByKey(stream)).containsKeys(doors.toArray(String[]::new));
  }

  @Test
  void anEditClosesAllThatItMovesAndNothingElse() {
    String rules =
        """
        coalesce: [
          {match: stays, strategy: batch, window: 60, key: data},
          {match: moves, strategy: batch, window: 60, key: %s}]""";
    SteppedStream stream = new SteppedStream(1, 2, rules.formatted("event_id"), "");
    stream.send(event("kept", "stays", "x"));
    for (int n = 0; n < 150; n++) {
      stream.send(event("e" + n, "moves", "x").replace(":1}", ":'" + "a".repeat(9000) + "'}"));
    }

    stream.restart(rules.formatted("entity_id"), "");
    stream.send(event("new", "other", "x"));

    assertThat(stream.messages()).as("steps that it took").isPositive();
    assertThat(releases(stream.at(60))).hasSize(152).endsWith("0:new", "60:kept");
  }

  @Test
  void aDeletionThatARuleWithItsOwnKeyReleasesAtOnceStillFollows() {
    String rules =
        """
        coalesce: [
          {match: updated, strategy: debounce, window: 60},
          {match: deleted, strategy: batch, window: 5, key: event_type, emit: first}]""";
    for (int seed = 0; seed < 10; seed++) {
      SteppedStream stream = new SteppedStream(4, seed, rules, "");

      stream.send(event("a", "updated", "f" + seed), event("b", "deleted", "f" + seed));

      assertThat(releases(stream)).containsExactly("0:a", "0:b");
    }
  }

  @Test
  void aCancelFindsEachRulesKeyInItsOwnPartition() {
    String rules =
        """
        coalesce: [
          {match: a, strategy: debounce, window: 9, key: data, cancel_on: stop},
          {match: b, strategy: debounce, window: 9, key: "entity_id + 'b'", cancel_on: stop},
          {match: c, strategy: debounce, window: 9, cancel_on: stop}]""";
    for (int seed = 0; seed < 10; seed++) {
      SteppedStream stream = new SteppedStream(4, seed, rules, "");
      String door = "door-" + seed;

      stream.send(
          event("a", "a", door),
          event("b", "b", door),
          event("c", "c", door),
          event("x", "stop", door),
          event("later", "b", door));

      assertThat(releases(stream.at(20))).containsExactly("0:x", "9:later");
    }
  }

  @Test
  void anOutageMovesDeadlinesAsInTheGateway() {
    String rules =
        """
        coalesce: [
          {match: plain, strategy: debounce, window: 10},
          {match: timed, strategy: debounce, window: 10, time: event},
          {match: state, strategy: debounce, window: 10, key: entity_id, value: data}]""";
    SteppedStream stream = new SteppedStream(2, 1, rules, "");
    stream.send(event("a", "plain", "x"), event("b", "timed", "x"), event("c", "state", "x")).at(4);

    stream.restart(rules, "");
    stream.downUntil(100).at(120);

    assertThat(releases(stream)).containsExactly("100:a", "106:b", "110:c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"10", "'#{data * 10}'"})
  void afterThreeOutagesAValueWindowKeepsTheTimeThatItHadLeft(String window) {
    String rules = rule("strategy: debounce, key: entity_id, value: data, window: " + window);
    SteppedStream stream = new SteppedStream(2, 1, rules, "");
    stream.send(event("a", "e", "x")).at(4);

    for (int back = 100; back <= 400; back += 100) {
      stream.restart(rules, "");
      stream.downUntil(back).at(back + 4);
    }

    assertThat(releases(stream.at(420))).containsExactly("406:a");
  }

  @Test
  void anIdleKeyIsForgotten() {
    SteppedStream stream =
        new SteppedStream(
            1,
            1,
            rule("strategy: debounce, window: 1, key: entity_id, value: data, forget_after: 9"),
            "");

    assertThat(stream.send(event("a", "e", "x")).at(8).rows(Layout.WINDOWS, RowKind.KEY)).isOne();
    assertThat(stream.at(9).rows(Layout.WINDOWS, RowKind.KEY)).isZero();
  }

  @Test
  void stateOfAnUnknownFormatIsRefused() {
    SteppedStream stream = new SteppedStream(1, 1, DEBOUNCE, "");
    stream.tasks.get(0).stores.get(Layout.WINDOWS).put(RowKind.UPTIME.of(), new byte[] {99});

    assertThatThrownBy(() -> stream.restart(DEBOUNCE, "")).hasMessageContaining("has format 99");
  }

  private static String rule(String settings) {
    return "coalesce: {match: '*', " + settings + "}";
  }

  private static String event(String id, String type, String entity) {
    return "{'event_id':'%s','event_type':'%s','entity_id':'%s','occurred_at':'%s','data':1}"
        .formatted(id, type, entity, Timeline.ZERO);
  }

  /** Each key has an entity of its own. About 115 such windows fill one step of an edit. */
  private static String large(String id, String key) {
    return "{'event_id':'%s','event_type':'e','entity_id':'%s','data':{'k':'%s','text':'%s'}}"
        .formatted(id, "door " + key, key, "a".repeat(9000));
  }

  private static List<String> keysIn(int partition, int partitions, String prefix, int count) {
    return Stream.iterate(0, n -> n + 1)
        .map(n -> prefix + n)
        .filter(key -> new Partitioning(partitions).of(key) == partition)
        .limit(count)
        .toList();
  }

  private static Map<String, List<String>> idsByKey(SteppedStream stream) {
    return stream.released().stream()
        .collect(
            Collectors.groupingBy(
                envelope -> envelope.at("data", "k").asText(),
                Collectors.mapping(
                    envelope -> envelope.at("event_id").asText(), Collectors.toList())));
  }

  /** SECONDS:EVENT_ID for each released event. */
  private static List<String> releases(SteppedStream stream) {
    return stream.released().stream()
        .map(
            envelope ->
                Duration.between(Timeline.ZERO, Instant.parse(envelope.at("created_at").asText()))
                        .toSeconds()
                    + ":"
                    + envelope.at("event_id").asText())
        .toList();
  }

  private static double received(SteppedStream stream, String outcome) {
    stream.tick();
    return stream.registry.get("lull.events.received").tag("outcome", outcome).counter().count();
  }
}
