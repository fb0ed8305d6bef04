package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.RandomRule;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Timeline;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Two nodes whose caches are wrong about each other, and how many round trips a right one takes.
 */
@Tag("slow")
class OptimisticWritesTest {

  private static final String DEBOUNCE = "strategy: debounce, window: 500";

  private final SteppedPipeline gateway = new SteppedPipeline();

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void twoNodesOnTheSameKeysGiveWhatOneSimulationGives() {
    for (int seed = 0; seed < 15; seed++) {
      Random random = new Random(seed);
      RandomRule rule = RandomRule.from(random).withMore(random);
      List<Rule> rules = Timeline.rules(rule.yaml(0.5));
      List<Event> events = rule.events(random, 30, 3);
      gateway.reset(rule.yaml(0.5));
      Pipeline other = gateway.join(rules);
      List<Pipeline> nodes = List.of(gateway.pipeline, other);
      nodes.forEach(node -> teachToPredict(gateway, node));

      for (int i = 0; i < events.size(); i++) {
        Event event = events.get(i);
        gateway.at(
            (rule.eventTime() ? Timeline.at(1000) : event.occurredAt()).plusNanos(i * 100_000L));
        other.heartbeat.runOnce();
        for (int copies = 1 + random.nextInt(2); copies > 0; copies--) {
          gateway.send(nodes.get(random.nextInt(2)), List.of(event), true);
        }
      }
      other.close();

      assertThat(contents(gateway.finish()))
          .as("seed %d, %s", seed, rule)
          .isEqualTo(contents(Timeline.simulate(rules, events)));
    }
  }

  @Test
  void eachEventEndsInOneWindowWhileFlushesCancelsAndPromotionsRace() {
    String config =
        "sources: {s: {type: http, coalesce: {match: e, strategy: batch, window: 20ms, aggregation: collect}}}";
    try (TestGateway one = TestGateway.start(config);
        TestGateway two = one.startAnother(config)) {
      ExecutorService threads = Executors.newFixedThreadPool(6);
      IntStream.range(0, 900)
          .mapToObj(n -> CompletableFuture.runAsync(() -> act(n % 2 == 0 ? one : two, n), threads))
          .toList()
          .forEach(CompletableFuture::join);
      threads.shutdown();
      Wait.until(
          () -> assertThat(one.sql("SELECT count(*) FROM pending_events")).containsExactly("0"));

      assertThat(
              one.sql(
                  """
                  SELECT count(*), count(*) FILTER (WHERE (SELECT count(*) FROM seen_ids s WHERE s.window_id = ended.window_id) <> size), sum(size)
                  FROM (SELECT window_id, json_array_length(data) AS size FROM events
                        UNION ALL SELECT window_id, count FROM fates WHERE fate = 'cancelled') ended
                  """))
          .containsExactly(
              one.sql("SELECT count(DISTINCT window_id) FROM seen_ids").get(0) + " 0 900");
      assertThat(one.sql("SELECT count(*) FROM pending_parts")).containsExactly("0");
    }
  }

  @Test
  void aDeletionFindsItsEntityInAWindowThatTheCacheHasWrong() {
    List<Rule> rules =
        Timeline.read("{match: e, key: data.k, flush_on: gone, " + DEBOUNCE + "}", 1 << 20);
    Pipeline other = gateway.startAll(rules).join(rules);
    for (int i = 0; i < 20; i++) {
      gateway.send(List.of(Timeline.event("a" + i, "one", 0, "{\"k\":1}")), true);
    }
    gateway.send(other, List.of(Timeline.event("b", "two", 0, "{\"k\":1}")), true);

    Event resent = Timeline.event("a0", "one", 0, "{\"k\":1}");
    gateway.send(
        List.of(resent, new Event("c", "gone", "two", null, Json.EMPTY_OBJECT, Json.EMPTY_OBJECT)),
        true);

    assertThat(gateway.released()).extracting(out -> out.event().id()).containsExactly("b", "c");
  }

  @Test
  void theUsualTransactionIsOneRoundTrip() throws IOException {
    try (DatabaseProxy network = new DatabaseProxy(TestPostgres.newDatabase());
        SteppedPipeline remote = new SteppedPipeline(network.address()).start(DEBOUNCE)) {
      teachToPredict(remote, remote.pipeline);
      remote.send(List.of(Timeline.event("a", "k", 0, "1")), true);

      assertThat(
              network.roundTripsOf(
                  () ->
                      remote.send(
                          List.of(
                              Timeline.event("b", "k", 0, "2"), Timeline.event("c", "new", 0, "3")),
                          true)))
          .as("for a known key, a new key and new ids")
          .isOne();

      remote.at(499.99).step();
      remote.at(500.01);
      assertThat(network.roundTripsOf(remote::step)).as("for windows that were read ahead").isOne();
      assertThat(remote.openWindows()).isEmpty();
    }
  }

  @Test
  void afterAResentIdTheNextIdsAreReadInsteadOfPredicted() throws IOException {
    try (DatabaseProxy network = new DatabaseProxy(TestPostgres.newDatabase());
        SteppedPipeline remote = new SteppedPipeline(network.address()).start(DEBOUNCE)) {
      List<Event> event = List.of(Timeline.event("a", "k", 0, "1"));
      teachToPredict(remote, remote.pipeline);
      remote.send(event, true);
      assertThat(remote.send(event, true).duplicates()).isOne();

      assertThat(network.roundTripsOf(() -> remote.send(event, true))).isEqualTo(2);
    }
  }

  @Test
  void aWindowThatIsExtendedAfterItWasReadAheadStaysOpen() {
    Pipeline other = gateway.start(DEBOUNCE).join(Timeline.rules(DEBOUNCE));
    gateway.send(
        List.of(Timeline.event("a", "here", 0, "1"), Timeline.event("b", "there", 0, "1")), false);
    gateway.at(499.99).step();
    other.heartbeat.runOnce();

    gateway.send(List.of(Timeline.event("c", "here", 0, "2")), false);
    gateway.send(other, List.of(Timeline.event("d", "there", 0, "2")), false);
    gateway.at(500.01).step();

    assertThat(gateway.released()).isEmpty();
    assertThat(gateway.finish())
        .extracting(out -> out.event().id())
        .containsExactlyInAnyOrder("c", "d");
  }

  @Test
  void nodesThatDifferApplyOneVersionOfARuleAndARollbackRestoresTheOther() {
    gateway.start("name: r, " + DEBOUNCE);
    Pipeline newer = gateway.join(Timeline.rules("name: r, strategy: debounce, window: 100"));
    for (Pipeline node : List.of(gateway.pipeline, newer, gateway.pipeline, newer)) {
      gateway.send(node, Timeline.events("0:A"), false);
    }
    assertThat(gateway.released()).isEmpty();

    newer.close();
    gateway.at(1).pipeline.rules.watchOnce();

    assertThat(Timeline.describe(gateway.play("2:B").finish())).isEqualTo("2:A@0x4 502:B@2");
  }

  /** Gives a node the streak of right predictions after which it reads neither keys nor ids. */
  private static void teachToPredict(SteppedPipeline gateway, Pipeline node) {
    for (int i = 0; i < 17; i++) {
      String entity = "warm-" + UUID.randomUUID();
      gateway.send(node, List.of(Timeline.event(entity, entity, 0, "{}")), true);
      gateway.send(node, List.of(Timeline.event(entity + "-again", entity, 0, "{}")), true);
    }
  }

  private static void act(TestGateway node, int n) {
    node.ingest(
        "s",
        Client.json("{'event_type':'e','entity_id':'k%d','event_id':%d,'data':%d}", n % 3, n, n));
    if (n % 15 == 0) {
      List<Json> ids = node.items("/pending").stream().map(window -> window.at("id")).toList();
      assertThat(
              node.admin(
                      "POST",
                      n % 4 == 0 ? "/pending/cancel" : "/pending/flush",
                      Json.object("ids", ids).toString())
                  .status())
          .isEqualTo(200);
    }
  }

  private static Map<String, List<String>> contents(List<Envelope> released) {
    return released.stream()
        .map(Envelope::event)
        .filter(event -> !event.entityId().startsWith("warm-"))
        .collect(
            Collectors.groupingBy(
                event -> event.entityId() + event.type(),
                Collectors.mapping(
                    event ->
                        event.occurredAt()
                            + " "
                            + event.data()
                            + event.meta().at("coalesced_count"),
                    Collectors.toList())));
  }
}
