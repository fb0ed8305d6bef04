package dev.lull.stream.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.coalesce.Simulation;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Trace;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.topics.Layout;
import dev.lull.support.json.Json;
import dev.lull.testing.Timeline;
import dev.lull.testing.WatchTimeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The stream and the simulation run watches alike, through several partitions and restarts. */
class StreamWatchesTest {

  private static final String SILENCE = "strategy: silence, window: 10, resolve_as: ok";

  @ParameterizedTest
  @MethodSource("dev.lull.testing.WatchTimeline#workedCases")
  void workedCase(WatchTimeline timeline) {
    List<Event> simulated = new ArrayList<>();
    Simulation simulation =
        new Simulation(
            new SourceRules(
                "s", Duration.ZERO, List.of(), List.of(WatchTimeline.read(timeline.watch()))),
            new Trace(0),
            envelope -> simulated.add(envelope.event()));
    SteppedStream stream =
        new SteppedStream(3, timeline.in().length(), watch(timeline.watch()), "");
    for (WatchTimeline.Arrived arrived : WatchTimeline.events(timeline.in())) {
      simulation.accept(new Incoming(arrived.event(), null), arrived.at());
      stream.at(Duration.between(Timeline.ZERO, arrived.at()).toMillis() / 1000.0);
      stream.send(SteppedStream.text(arrived.event())).restart(watch(timeline.watch()), "");
    }
    simulation.finish();

    assertThat(WatchTimeline.describe(simulated)).isEqualTo(timeline.out());
    assertThat(
            WatchTimeline.describe(
                stream.at(220).released().stream().map(StreamWatchesTest::eventOf).toList()))
        .isEqualTo(timeline.out());
  }

  @Test
  void aKeyIsWatchedInItsOwnPartitionOnceForEachEventThatIsNoDuplicate() {
    String source =
        watch("strategy: threshold, window: 10, count: 3, key: data.ip")
            + ", coalesce: {match: e, strategy: batch, window: 99, key: data.user}";
    for (int seed = 0; seed < 8; seed++) {
      SteppedStream stream = new SteppedStream(4, seed, source, "");
      String event =
          "{'event_id':'%s','event_type':'e','data':{'ip':'10.0.0." + seed + "','user':%s}}";
      stream.read(0, event.formatted("a", 1));
      stream.read(1, event.formatted("a", 1));
      stream.read(2, event.formatted("b", 2));
      assertThat(stream.settle().released()).isEmpty();

      // The rule rejects this one, which does not hide it from the watch.
      stream.read(3, event.formatted("c", null));

      assertThat(releases(stream.settle())).containsExactly("0 fired 10.0.0." + seed);
    }
  }

  @Test
  void anExpectedKeyFiresOnceAndAnOutagePagesNobody() {
    String source = watch(SILENCE + ", expect: [db, files]");
    SteppedStream stream = new SteppedStream(3, 1, source, "");
    stream.tick();
    stream.at(8).restart(source, "");

    stream
        .downUntil(100)
        .at(105)
        .send("{'event_type':'e','entity_id':'db'}")
        .at(112)
        .restart(source, "");

    assertThat(releases(stream.at(140))).containsExactly("110 fired files", "115 fired db");
  }

  @Test
  void aKeyThatLeavesExpectStaysOnlyIfItHasReported() {
    SteppedStream stream = new SteppedStream(2, 1, watch(SILENCE + ", expect: [db, files]"), "");
    stream.at(1).send("{'event_type':'e','entity_id':'db'}").restart(watch(SILENCE), "");

    assertThat(releases(stream.at(30))).containsExactly("11 fired db");
  }

  @Test
  void removingAWatchDropsItsKeysAlsoIfItComesBack() {
    SteppedStream stream = new SteppedStream(2, 1, watch(SILENCE), "");
    stream
        .send("{'event_type':'e','entity_id':'a'}")
        .at(11)
        .send("{'event_type':'e','entity_id':'b'}");

    stream.restart("", "");
    stream.restart(watch(SILENCE), "");

    assertThat(stream.at(13).rows(Layout.WINDOWS, RowKind.WATCHED)).isZero();
    assertThat(releases(stream.send("{'event_type':'e','entity_id':'a'}").at(22)))
        .containsExactly("10 fired a");
  }

  private static String watch(String settings) {
    return "watch: {name: w, match: e, release_as: fired, " + settings + "}";
  }

  private static Event eventOf(Json envelope) {
    return new Event(
        "",
        envelope.at("event_type").asText(),
        null,
        Instant.parse(envelope.at("occurred_at").asText()),
        envelope.at("data"),
        envelope.at("meta"));
  }

  private static List<String> releases(SteppedStream stream) {
    return stream.released().stream()
        .filter(envelope -> envelope.at("source", "rule").asText().equals("w"))
        .map(
            envelope ->
                "%d %s %s"
                    .formatted(
                        Duration.between(
                                Timeline.ZERO, Instant.parse(envelope.at("created_at").asText()))
                            .toSeconds(),
                        envelope.at("event_type").asText(),
                        envelope.at("entity_id").asText()))
        .toList();
  }
}
