package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.homeassistant.FakeHomeAssistant;
import dev.lull.source.mqtt.TestBroker;
import dev.lull.source.poll.FakeApi;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.JarGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two real processes fetch the same numbers in four ways, under seeded faults. The properties
 * "faults" and "seed" make the long run of bench/faults out of it.
 */
class FetchFaultIT {

  private static final int FAULTS = Integer.getInteger("faults", 2);
  private static final long SEED = Long.getLong("seed", 1);

  /** Only MQTT is given ids, so the others have nothing but their checkpoints against repeats. */
  private static final String CONFIG =
      """
      sources:
        mqtt: {url: "%s", topics: numbers, map: {event_id: body, entity_id: body}}
        http_poll: {url: "%s", poll_interval: 20ms, map: {split: body, entity_id: item}}
        home_assistant: {url: "%s", access_token: %s, entity_ids: "sensor.*", dedupe_window: 0s}
        outbox: {type: postgres, url: "%s", outbox: outbox}
      """;

  private enum Fault {
    CUT_COMMITS,
    KILL,
    PAUSE,
    STOP,
    CUT_CONNECTIONS
  }

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final DatabaseAddress database = TestPostgres.newDatabase();
  private List<JarGateway> nodes = List.of();
  private int made;

  @Test
  void everyChangeIsReleasedOnce() throws Exception {
    try (TestBroker broker = TestBroker.start(folder);
        FakeApi api = new FakeApi();
        FakeHomeAssistant home = new FakeHomeAssistant();
        DatabaseProxy proxy = new DatabaseProxy(database);
        JarGateway one = node("one");
        JarGateway two = node("two")) {
      Runnable makeSome =
          () -> {
            for (int more = 20 + random.nextInt(20); more > 0; more--) {
              broker.publish("numbers", "" + made);
              home.set("sensor." + made, "on");
              sql("INSERT INTO outbox (event_type, entity_id) VALUES ('number', " + made + ")");
              api.serve("/", Json.of(IntStream.range(0, ++made).boxed().toList()).toString());
            }
          };
      api.serve("/", "[]");
      String yaml =
          CONFIG.formatted(
              broker.url(),
              api.url("/"),
              home.url(),
              FakeHomeAssistant.TOKEN,
              proxy.address().postgresUrl());
      one.configure(yaml, proxy.address()).start();
      Wait.until(
          () ->
              assertThat(sql("SELECT state FROM fetchers WHERE state IN ('polling', 'connected')"))
                  .hasSize(4));
      // From here on "one" holds the leases first, and the nodes take turns at being hit.
      two.configure(yaml, proxy.address()).start();
      nodes = List.of(one, two);

      int hit = 0;
      for (int round = 0; round < FAULTS; round++) {
        Fault fault = Fault.values()[round % Fault.values().length];
        JarGateway node = nodes.get(hit % 2);
        makeSome.run();
        switch (fault) {
          case CUT_COMMITS -> proxy.cutCommits(1 + random.nextInt(5));
          case CUT_CONNECTIONS -> proxy.cutAll();
          case KILL -> node.program().kill();
          case PAUSE -> node.program().signal("STOP");
          case STOP -> node.program().signal("TERM");
        }
        makeSome.run();
        awaitAllOnce();
        if (fault == Fault.PAUSE) {
          node.program().signal("CONT");
          hit++;
        } else if ((fault == Fault.KILL || fault == Fault.STOP) && round + 1 < FAULTS) {
          node.program().awaitExit();
          node.start();
          hit++;
        }
      }
      makeSome.run();
      awaitAllOnce();
    }
  }

  private void awaitAllOnce() {
    List<String> expected = IntStream.range(0, made).mapToObj(String::valueOf).toList();
    for (String source : List.of("mqtt", "http_poll", "home_assistant", "outbox")) {
      String query =
          "SELECT replace(entity_id, 'sensor.', '')::int FROM events WHERE source = '%s' ORDER BY %s";
      // While Home Assistant's history is read, other entities go ahead.
      String order = source.equals("home_assistant") ? "1" : "id";
      Wait.until(
          () ->
              assertThat(sql(query.formatted(source, order)))
                  .as(
                      () ->
                          source
                              + ", with seed "
                              + SEED
                              + nodes.stream().map(node -> "\n" + node.program().output()).toList())
                  .isEqualTo(expected));
    }
  }

  private JarGateway node(String name) throws Exception {
    return new JarGateway(folder.resolve(name), "-Xmx256m", "-XX:TieredStopAtLevel=1");
  }

  private List<String> sql(String query) {
    return TestPostgres.query(database, query);
  }
}
