package dev.lull.sink.sse;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.Database;
import dev.lull.support.http.Exchange;
import dev.lull.testing.Client;
import dev.lull.testing.DatabaseProxy;
import dev.lull.testing.SseReader;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SseSinkTest {

  private TestGateway gateway =
      TestGateway.start(
          """
          sources: {s: {type: http}}
          sinks:
            live: {type: sse, allow_origins: "https://app.example"}
            quick: {type: sse, path: feed, heartbeat_timeout: 100ms}
          """);

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void framesAreInfoMessagesAndHeartbeats() {
    gateway.ingest("s", event("before", 0));
    try (SseReader stream = new SseReader(gateway, "/quick/feed?event_type=e*")) {
      assertThat(stream.awaitFrames(2))
          .startsWith(
              new SseReader.Frame("1", "info", "connected"),
              new SseReader.Frame("1", "heartbeat", "ping"));

      gateway.ingest("s", json("{'event_type':'other'}") + event("k", "[\n1\n]"));

      stream.awaitMessages(1);
      assertThat(stream.awaitFrames(3))
          .filteredOn(frame -> frame.event().equals("message"))
          .containsExactly(
              new SseReader.Frame("3", "message", gateway.events("entity_id=k").get(0).toString()));
    }
  }

  @Test
  void proxiesAreToldNotToBufferAndOnlyListedOriginsGetIn() throws IOException {
    try (Socket socket = SseReader.connect(gateway, "/live/", "Origin: https://app.example")) {
      assertThat(
              new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                  .lines()
                  .takeWhile(line -> !line.isEmpty())
                  .toList())
          .contains("X-Accel-Buffering: no", "Access-Control-Allow-Origin: https://app.example");
    }
    assertThat(gateway.get("/live/", "Origin", "https://other.example").status()).isEqualTo(401);
  }

  @Test
  void resumingWhileEventsArriveLeavesNoGap() {
    gateway.ingest("s", event("k", 1).repeat(3000));
    CompletableFuture<Void> more =
        CompletableFuture.runAsync(
            () -> IntStream.range(0, 100).forEach(n -> gateway.ingest("s", event("k", n))));

    try (SseReader stream = new SseReader(gateway, "/live", "Last-Event-ID: 10")) {
      assertThat(each(stream.awaitMessages(3090), "id")).isEqualTo(ids(11, 3100));
    }
    more.join();
  }

  @Test
  void aClientIsToldOfAGapThatRetentionOrARestoreLeft() {
    gateway.ingest("s", event("k", 1).repeat(3));
    gateway.sql("DELETE FROM events WHERE id < 3; UPDATE gateway SET trimmed_through = 2");
    gateway.close();
    // One that never had them in memory.
    gateway = gateway.startAnother("sources: {s: {type: http}}\nsinks: {live: {type: sse}}");

    try (SseReader behind = new SseReader(gateway, "/live/", "Last-Event-ID: 1");
        SseReader level = new SseReader(gateway, "/live/", "Last-Event-ID: 2");
        SseReader ahead = new SseReader(gateway, "/live/", "Last-Event-ID: 9")) {
      assertThat(behind.awaitFrames(3))
          .extracting(SseReader.Frame::event)
          .containsExactly("info", "gap", "message");
      assertThat(level.awaitFrames(2))
          .extracting(SseReader.Frame::event)
          .containsExactly("info", "message");
      assertThat(ahead.awaitFrames(2))
          .extracting(SseReader.Frame::event)
          .containsExactly("info", "gap");

      gateway.sql("UPDATE gateway SET trimmed_through = 5; ALTER SEQUENCE events_id_seq RESTART 6");
      gateway.ingest("s", event("k", 1));

      assertThat(behind.awaitFrames(5))
          .extracting(SseReader.Frame::event)
          .containsExactly("info", "gap", "message", "gap", "message");
    }
  }

  @Test
  void aStreamOpensWhileTheDatabaseIsAwayAndThenMissesNothing() throws IOException {
    gateway.ingest("s", event("k", 1));
    try (DatabaseProxy proxy = new DatabaseProxy(gateway.database());
        TestGateway cutOff =
            TestGateway.start(
                proxy.address(),
                "sources: {s: {type: http}}\nsinks: {live: {type: sse}}",
                Map.of())) {
      proxy.freeze();
      proxy.cutAll();
      try (SseReader stream = new SseReader(cutOff, "/live/")) {
        assertThat(stream.awaitFrames(1))
            .containsExactly(new SseReader.Frame("1", "info", "connected"));
        gateway.ingest("s", event("k", 2));

        proxy.thaw();

        assertThat(each(stream.awaitMessages(1), "id")).containsExactly("2");
      }
    }
  }

  @Test
  void aClientPastTheLimitGetsAStreamThatEndsSoThatABrowserComesBack() throws Exception {
    gateway.ingest("s", event("k", 1).repeat(3));
    Server web = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Sink sink = SseSink.ofEverything("/", request -> {}, "");
    try (Database database = Database.open(gateway.database());
        SseHub full =
            new SseHub(
                sink,
                (SseSink) sink.kind(),
                0,
                new SinkContext(
                    database, new Node(), new EventLog(database), new SimpleMeterRegistry()))) {
      web.setHandler(
          new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback done) {
              full.routes().get("/").serve(new Exchange(request, response, done));
              return true;
            }
          });
      full.start();
      web.start();
      Client client = new Client(web.getURI().getPort());

      Client.Answer answer = client.get("/");

      assertThat(answer.status()).isEqualTo(200);
      assertThat(answer.headers().firstValue("Content-Type").orElseThrow())
          .startsWith("text/event-stream");
      assertThat(answer.body())
          .isEqualTo("id: 3\nevent: busy\ndata: this sink already has 0 clients\n\n");
      assertThat(client.get("/", "Last-Event-ID", "1").body()).startsWith("id: 1\n");
    } finally {
      web.stop();
    }
  }

  @Test
  void aThousandClientsGetEveryEvent() {
    List<SseReader> streams =
        Stream.generate(() -> new SseReader(gateway, "/live/")).limit(1000).toList();
    streams.forEach(stream -> stream.awaitFrames(1));

    IntStream.range(0, 5).forEach(n -> gateway.ingest("s", event("k", n).repeat(10)));

    assertThat(streams)
        .allSatisfy(
            stream -> assertThat(each(stream.awaitMessages(50), "id")).isEqualTo(ids(1, 50)));
    streams.forEach(SseReader::close);
  }

  @Test
  void aClientThatStopsReadingIsDroppedAndResumesWithNoGap() throws IOException {
    try (Socket stalled = SseReader.connect(gateway, "/quick/feed", "Last-Event-ID: 0")) {
      gateway.ingest("s", event("k", "\"" + "x".repeat(20_000) + "\"").repeat(600));
      Wait.until(() -> assertThat(gateway.metric("lull_stream_clients{sink=\"quick\"}")).isOne());
      Wait.until(() -> assertThat(gateway.metric("lull_stream_clients{sink=\"quick\"}")).isZero());

      List<String> heard =
          Pattern.compile("id: (\\d+)\nevent: message\n.*\n\n")
              .matcher(new String(stalled.getInputStream().readAllBytes(), UTF_8))
              .results()
              .map(frame -> frame.group(1))
              .toList();
      assertThat(heard).hasSizeBetween(1, 599).isEqualTo(ids(1, heard.size()));
      try (SseReader resumed =
          new SseReader(gateway, "/quick/feed", "Last-Event-ID: " + heard.size())) {
        assertThat(each(resumed.awaitMessages(600 - heard.size()), "id"))
            .isEqualTo(ids(heard.size() + 1, 600));
      }
    }
  }

  @Test
  void largeAndFilteredPagesGiveTheirMemoryBack() {
    long before = MemoryBudget.process().used();
    try (SseReader all = new SseReader(gateway, "/live/", "Last-Event-ID: 0");
        SseReader some = new SseReader(gateway, "/live/?event_type=a", "Last-Event-ID: 0")) {
      gateway.ingest("s", "{\"event_type\":\"a\"}{\"event_type\":\"b\"}".repeat(2));
      gateway.ingest("s", event("k", "\"" + "x".repeat(1 << 20) + "\""));

      assertThat(each(all.awaitMessages(5), "id")).isEqualTo(ids(1, 5));
      assertThat(each(some.awaitMessages(2), "id")).containsExactly("1", "3");
      Wait.until(() -> assertThat(MemoryBudget.process().used()).isLessThan(before + (1 << 20)));
    }
  }

  private static List<String> ids(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(String::valueOf).toList();
  }
}
