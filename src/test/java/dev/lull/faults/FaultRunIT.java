package dev.lull.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lull.faults.FateChecker.Fate;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.EmbeddedPostgres;
import dev.lull.support.json.Json;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two real processes under seeded faults. The properties "faults", "events" and "seed" make the
 * long run of bench/faults out of it.
 */
class FaultRunIT {

  private static final int FAULTS = Integer.getInteger("faults", 5);
  private static final long EVENTS = Long.getLong("events", 10_000);
  private static final long SEED = Long.getLong("seed", 1);

  private static final String CONFIG =
      """
      sources:
        s:
          type: http
          drop_when: event_type == 'dropped'
          watch: %s
          coalesce:
            - {match: collected, strategy: debounce, window: 100ms, max_wait: 300ms, aggregation: collect, max_count: 50}
            - {match: flapping, strategy: debounce, window: 50ms, max_wait: 200ms, key: entity_id, value: "data %% 4 < 2"}
        staged:
          type: stage
          from: s
          map: {entity_id: "'staged'", data: body.id}
          coalesce: [{match: "*", strategy: batch, window: 100ms, key: "", aggregation: collect}]
      sinks:
        out: {type: webhook, sources: [s], url: "%s", retry_interval: 20ms}
        lists: {type: webhook, sources: [s], url: "%s", retry_interval: 20ms, batch: {size: 20, wait: 20ms}}
      """;

  private enum Fault {
    KILL,
    PAUSE,
    CRASH_DATABASE,
    CUT_COMMITS,
    CUT_CONNECTIONS
  }

  @TempDir Path folder;
  private final Random random = new Random(SEED);

  @Test
  void everyAcknowledgedEventHasOneTrueFateAndEveryReleaseIsDeliveredInOrder() throws Exception {
    Random failures = new Random(SEED);
    Path databaseFolder = folder.resolve("database");
    try (EmbeddedPostgres postgres = EmbeddedPostgres.start(databaseFolder);
        DatabaseProxy proxy = new DatabaseProxy(EmbeddedPostgres.address(databaseFolder));
        Receiver receiver = new Receiver().behave(call -> failures.nextInt(10) == 0 ? 500 : 200);
        Receiver lists = new Receiver().behave(call -> failures.nextInt(10) == 0 ? 500 : 200);
        JarGateway one = node("one", receiver, lists, proxy);
        JarGateway two = node("two", receiver, lists, proxy)) {
      List<JarGateway> nodes = List.of(one.start(), two.start());
      Resenders senders = new Resenders(nodes, SEED);

      for (Fault fault : schedule()) {
        long before = senders.total();
        inflict(fault, nodes.get(random.nextInt(2)), proxy, databaseFolder);
        // The next fault comes as soon as any node takes events again, while the other may not.
        Wait.until(() -> assertThat(senders.total()).isGreaterThan(before + EVENTS / FAULTS / 2));
        nodes.forEach(JarGateway::assertRunning);
      }
      Map<String, Long> acknowledged = senders.finishAt(EVENTS);
      WatchChecker.awaitAllFired(one);
      Wait.until(() -> assertThat(one.items("/pending")).isEmpty());
      one.awaitDrained("out");
      one.awaitDrained("lists");

      List<Checker.Released> stored = Checker.stored(EmbeddedPostgres.address(databaseFolder));
      List<Checker.Released> received = Checker.received(receiver);
      System.out.printf(
          "Seed %d: %d faults, %d events, %d requests resent, %d windows, %d deliveries%n",
          SEED, FAULTS, senders.total(), senders.resent(), stored.size(), received.size());
      assertThat(Checker.violations(acknowledged, stored, received)).as("seed %d", SEED).isEmpty();
      assertThat(Checker.violations(acknowledged, stored, Checker.received(lists)))
          .as("lists, seed %d", SEED)
          .isEmpty();
      RecordedFates fates = new RecordedFates(EmbeddedPostgres.address(databaseFolder));
      WatchChecker.check(acknowledged, EmbeddedPostgres.address(databaseFolder));
      List<Checker.Released> ofEvents =
          received.stream().filter(released -> !WatchChecker.isOfAWatch(released)).toList();
      assertThat(FateChecker.violations(acknowledged, fates::of, ofEvents))
          .as("fates, seed %d", SEED)
          .isEmpty();
      Wait.until(
          () ->
              assertThat(takenByTheStage(EmbeddedPostgres.address(databaseFolder)))
                  .as("the stage, seed %d", SEED)
                  .isEqualTo(stored.stream().map(event -> String.valueOf(event.id())).toList()));
      askAboutASample(two, acknowledged, fates);
      assertThat(lists.taken()).anyMatch(list -> list.elements().count() > 1);
      assertThat(
              receiver.calls().stream()
                  .map(call -> call.headers().getFirst("webhook-id"))
                  .distinct()
                  .count())
          .isEqualTo(stored.size());
      assertThat(Checker.violations(acknowledged, stored.subList(1, stored.size()), received))
          .as("with a window lost on purpose")
          .isNotEmpty();
    }
  }

  /** The stage collects the id of each release that it takes, so a gap, repeat or swap shows. */
  private static List<String> takenByTheStage(DatabaseAddress database) {
    return TestPostgres.query(
        database,
        """
        SELECT taken FROM events, json_array_elements_text(data::json) WITH ORDINALITY AS item (taken, place)
        WHERE source = 'staged' ORDER BY id, place
        """);
  }

  /** The gateway's own answers must be those that were checked. */
  private void askAboutASample(
      JarGateway node, Map<String, Long> acknowledged, RecordedFates fates) {
    List<String> entities = acknowledged.keySet().stream().sorted().toList();
    for (long left = EVENTS / 100; left > 0; left--) {
      String entity = entities.get(random.nextInt(entities.size()));
      String id = Resenders.eventId(entity, random.nextLong(acknowledged.get(entity)));
      assertThat(node.items("/history?source=s&event_id=" + id))
          .as("the history of %s, seed %d", id, SEED)
          .map(item -> new Fate(item.at("fate").asText(), item.at("event").or(Json.of(0)).asLong()))
          .isEqualTo(fates.of(id));
    }
  }

  private JarGateway node(String name, Receiver receiver, Receiver lists, DatabaseProxy proxy)
      throws IOException {
    return new JarGateway(folder.resolve(name), "-Xmx256m", "-XX:TieredStopAtLevel=1")
        .configure(
            CONFIG.formatted(WatchChecker.WATCHES, receiver.url(), lists.url()), proxy.address());
  }

  /** Each kind equally often, in a random order. */
  private List<Fault> schedule() {
    List<Fault> faults =
        new ArrayList<>(
            IntStream.range(0, FAULTS)
                .mapToObj(i -> Fault.values()[i % Fault.values().length])
                .toList());
    Collections.shuffle(faults, random);
    return faults;
  }

  private void inflict(Fault fault, JarGateway node, DatabaseProxy proxy, Path databaseFolder)
      throws Exception {
    switch (fault) {
      case KILL -> {
        node.program().kill();
        assertThatCode(node::start).as(() -> node.program().output()).doesNotThrowAnyException();
      }
      case PAUSE -> {
        node.program().signal("STOP");
        // The length is the fault: on either side of the time after which its sink moves.
        Thread.sleep(2000 + random.nextInt(7000));
        node.program().signal("CONT");
      }
      case CRASH_DATABASE -> {
        Crashes.crash(databaseFolder);
        node.awaitHealthy();
      }
      case CUT_COMMITS -> proxy.cutCommits(1 + random.nextInt(10));
      case CUT_CONNECTIONS -> proxy.cutAll();
    }
  }
}
