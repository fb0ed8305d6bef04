package dev.lull.faults;

import static dev.lull.testing.TestPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Receiver;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real processes under load, while their database fails over and is restored in a seeded order. It
 * takes minutes, so only bench/faults runs it. {@link ChangedDatabaseTest} is the short form.
 */
@EnabledIfSystemProperty(named = "failover.rounds", matches = "\\d+")
class FailoverRunIT {

  private static final long SEED = Long.getLong("seed", 1);
  private static final int EVENTS_BETWEEN_STEPS = 2000;
  private static final String FETCHED = "passed-fetched";

  private static final String CONFIG =
      """
      sources:
        s:
          type: http
          drop_when: event_type == 'dropped'
          coalesce:
            - {match: collected, strategy: debounce, window: 100ms, max_wait: 300ms, aggregation: collect, max_count: 50}
            - {match: flapping, strategy: debounce, window: 50ms, max_wait: 200ms, key: entity_id, value: "data %% 4 < 2"}
        polled:
          type: http_poll
          url: "%s?after=#{cursor ?: -1}"
          poll_interval: 1s
          cursor: body[body.size() - 1]
          map: {split: body, event_type: "'passed'", entity_id: "'%s'", event_id: item, data: item}
      sinks:
        out: {type: webhook, url: "%s", retry_interval: 20ms, batch: {size: 20, wait: 20ms}}
        inbox: {type: http_pull}
        live: {type: sse}
      """;

  /** Each has the kind and the {@code lost_writes} that Lull must record for it. */
  private enum Change {
    SYNCHRONOUS_FAILOVER("failover f"),
    SWITCHOVER("failover f"),
    ASYNCHRONOUS_FAILOVER("failover t"),
    RESTORED_DUMP("restore t"),
    RESTORED_BASE_BACKUP("restore t");

    final String recorded;

    Change(String recorded) {
      this.recorded = recorded;
    }
  }

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final AtomicLong published = new AtomicLong();

  @ParameterizedTest(name = "{0} nodes")
  @ValueSource(ints = {1, 2})
  void onlyWhatTheDatabaseLostIsLostAndLullSaysSo(int nodeCount) throws Exception {
    List<JarGateway> nodes = new ArrayList<>();
    Random failures = new Random(SEED);
    try (ReplicatedPostgres postgres = new ReplicatedPostgres(folder.resolve("database"));
        Receiver api = new Receiver().behave(this::listNumbers);
        Receiver receiver = new Receiver().behave(call -> failures.nextInt(10) == 0 ? 500 : 200);
        AutoCloseable stopping = () -> nodes.forEach(JarGateway::close)) {
      for (int i = 0; i < nodeCount; i++) {
        nodes.add(
            new JarGateway(folder.resolve("node" + i), "-Xmx256m", "-XX:TieredStopAtLevel=1")
                .configure(
                    CONFIG.formatted(api.url(), FETCHED, receiver.url()),
                    postgres.proxy().address())
                .start());
      }
      try (Consumers consumers = new Consumers(nodes, SEED)) {
        Resenders senders = new Resenders(nodes, SEED);
        List<Change> changes = schedule();
        for (Change change : changes) {
          awaitMoreEvents(senders);
          inflict(change, postgres, senders);
          awaitMoreEvents(senders);
          nodes.forEach(
              node ->
                  Wait.until(() -> assertThat(node.get("/healthcheck").status()).isEqualTo(200)));
        }
        Map<String, Long> acknowledged = new HashMap<>(senders.finishAt(0));
        acknowledged.put(FETCHED, published.get());

        assertThat(
                query(
                    postgres.address(),
                    "SELECT kind, lost_writes FROM database_changes ORDER BY noticed_at"))
            .as("seed %d: %s", SEED, changes)
            .isEqualTo(changes.stream().map(change -> change.recorded).toList());
        List<Checker.Released> stored = awaitAllReleased(postgres);
        Set<String> atRisk = senders.atRisk();
        awaitAllReceived("webhook", acknowledged, atRisk, stored, () -> Checker.received(receiver));
        awaitAllReceived("pull", acknowledged, atRisk, stored, consumers::pulled);
        awaitAllReceived("SSE", acknowledged, atRisk, stored, consumers::streamed);
        assertThat(Checker.violations(acknowledged, stored, stored))
            .as("the database has lost something")
            .isNotEmpty();
        System.out.printf(
            "Seed %d, %d nodes: %d failovers and restores, %d events, %d at risk, %d windows%n",
            SEED, nodeCount, changes.size(), senders.total(), atRisk.size(), stored.size());
      }
    }
  }

  private List<Change> schedule() {
    List<Change> changes = new ArrayList<>();
    for (int round = 0; round < Integer.getInteger("failover.rounds"); round++) {
      Collections.addAll(changes, Change.values());
    }
    Collections.shuffle(changes, random);
    return changes;
  }

  private void inflict(Change change, ReplicatedPostgres postgres, Resenders senders)
      throws IOException {
    switch (change) {
      case SYNCHRONOUS_FAILOVER -> {
        postgres.addStandby(true);
        awaitMoreEvents(senders);
        postgres.failOver();
      }
      case SWITCHOVER -> {
        postgres.addStandby(false);
        postgres.switchOver();
      }
      case ASYNCHRONOUS_FAILOVER -> {
        postgres.addStandby(false);
        senders.beginRisk();
        postgres.stallReplication();
        awaitMoreEvents(senders);
        postgres.failOver();
        senders.endRisk();
      }
      case RESTORED_DUMP -> {
        senders.beginRisk();
        postgres.takeDump();
        awaitMoreEvents(senders);
        postgres.dropTables();
        senders.endRisk();
        postgres.loadDump();
      }
      case RESTORED_BASE_BACKUP -> {
        senders.beginRisk();
        Path backup = postgres.takeBaseBackup();
        awaitMoreEvents(senders);
        postgres.restoreBaseBackup(backup);
        senders.endRisk();
      }
    }
  }

  private void awaitMoreEvents(Resenders senders) {
    published.addAndGet(10);
    long wanted = senders.total() + EVENTS_BETWEEN_STEPS + random.nextInt(EVENTS_BETWEEN_STEPS);
    Wait.until(() -> assertThat(senders.total()).as("seed %d", SEED).isGreaterThan(wanted));
  }

  /** An API that lists the published numbers after the one in the query. */
  private int listNumbers(Receiver.Call call) throws IOException {
    long after = Long.parseLong(call.requestLine().replaceFirst(".*after=", ""));
    return call.reply(
        200,
        Json.of(LongStream.range(after + 1, published.get()).boxed().toList()).toString(),
        "Content-Type",
        "application/json");
  }

  private List<Checker.Released> awaitAllReleased(ReplicatedPostgres postgres) {
    String done =
        "SELECT NOT EXISTS (TABLE pending_events) AND EXISTS (SELECT FROM events WHERE source = 'polled' AND event_id = '%d')"
            .formatted(published.get() - 1);
    Wait.until(() -> assertThat(query(postgres.address(), done)).containsExactly("t"));
    return Checker.stored(postgres.address());
  }

  /** Windows that the database lost were delivered too, but under ids that no other may have. */
  private static void awaitAllReceived(
      String sink,
      Map<String, Long> acknowledged,
      Set<String> atRisk,
      List<Checker.Released> stored,
      Supplier<List<Checker.Released>> received) {
    Set<Long> ids = stored.stream().map(Checker.Released::id).collect(Collectors.toSet());
    Wait.until(
        () -> {
          List<Checker.Released> kept =
              received.get().stream().filter(window -> ids.contains(window.id())).toList();
          assertThat(Checker.violations(acknowledged, atRisk, stored, kept))
              .as("%s, seed %d", sink, SEED)
              .isEmpty();
        });
  }
}
