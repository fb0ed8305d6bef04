package dev.lull.sink.pull;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.SseReader;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PullSinkTest {

  private static final String EMPTY = json("{'batch_id':null,'events':[],'remaining_events':0}");

  private final TestGateway gateway =
      TestGateway.start(
          """
          sources: {s: {type: http}}
          sinks:
            inbox: {type: http_pull}
            own: {type: http_pull, token: t, path: {extract: /fetch, mark_processed: ack}, default_ttl: 1ms}
          """);

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void eventsComeAgainUntilTheirBatchIsMarked() {
    assertThat(gateway.get("/inbox/extract").body()).isEqualTo(EMPTY);
    gateway.ingest("s", event("k", 1) + event("k", 2) + event("k", 3));

    Json first = gateway.get("/inbox/extract?batch_size=2").json();
    Json overlapping = gateway.get("/inbox/extract").json();

    assertThat(first)
        .isEqualTo(
            Json.object(
                "batch_id", 1, "events", gateway.events("").subList(0, 2), "remaining_events", 1));
    assertThat(mark(first).body()).isEqualTo(json("{'status':'success','marked_count':2}"));
    assertThat(mark(first).json().at("marked_count")).hasToString("0");
    assertThat(mark(overlapping).json().at("marked_count")).hasToString("1");
    assertThat(gateway.get("/inbox/extract").body()).isEqualTo(EMPTY);
    assertThat(gateway.post("/inbox/mark-processed?batch_id=99", "").status()).isEqualTo(404);
    assertThat(gateway.post("/own/ack?token=t&batch_id=1", "").status()).isEqualTo(404);
  }

  @Test
  void withoutMemoryAnEmptyPollIsAnsweredAndAnExtractWaits() {
    gateway.ingest("s", event("k", 1));
    MemoryBudget budget = MemoryBudget.process();
    CompletableFuture<Client.Answer> extract;

    List<MemoryReservation> all = new ArrayList<>();
    for (long bytes = MemoryBudget.SMALL_RESERVATION; bytes > 100; ) {
      Optional<MemoryReservation> more = budget.tryReserve("owner " + all.size(), bytes);
      more.ifPresent(all::add);
      bytes /= more.isPresent() ? 1 : 2;
    }
    try {
      extract = CompletableFuture.supplyAsync(() -> gateway.get("/inbox/extract"));
      assertThat(gateway.get("/inbox/extract?event_type=none&wait=100ms").body()).isEqualTo(EMPTY);
      assertThat(extract).isNotDone();
    } finally {
      all.forEach(MemoryReservation::close);
    }

    assertThat(extract.join().list("events")).hasSize(1);
  }

  @Test
  void aTypeFilterLeavesTheRestForLater() {
    gateway.ingest(
        "s",
        Stream.of("a_b.1", "aXb.2", "a_b.3", "a_b.4")
            .map(type -> json("{'event_type':'%s','entity_id':1}", type))
            .collect(joining()));

    Client.Answer batch = gateway.get("/inbox/extract?event_type=a_b.*&batch_size=2");
    mark(batch.json());

    assertThat(each(batch.list("events"), "event_type")).containsExactly("a_b.1", "a_b.3");
    assertThat(batch.json().at("remaining_events")).hasToString("1");
    assertThat(each(gateway.get("/inbox/extract").list("events"), "event_type"))
        .containsExactly("aXb.2", "a_b.4");
    assertThat(gateway.sql("SELECT event FROM deliveries WHERE due_at IS NOT NULL AND sink_id = 1"))
        .containsExactly("2");
  }

  @Test
  void aBatchIsBoundedInCountAndInBytes() {
    gateway.ingest("s", event("k", 1).repeat(1001));
    Client.Answer counted = gateway.get("/inbox/extract");
    mark(counted.json());
    gateway.ingest("s", event("k", "\"" + "x".repeat(3 << 20) + "\"").repeat(3));

    assertThat(counted.list("events")).hasSize(1000);
    assertThat(gateway.get("/inbox/extract").list("events")).hasSize(3);
  }

  @Test
  void aLongPollEndsWithTheNextEventOrItsTime() {
    CompletableFuture<Client.Answer> waiting =
        CompletableFuture.supplyAsync(() -> gateway.get("/inbox/extract?wait=50"));
    assertThat(gateway.get("/inbox/extract?wait=200ms").body()).isEqualTo(EMPTY);
    assertThat(waiting).isNotDone();

    gateway.ingest("s", event("k", 1));

    assertThat(waiting.join().list("events")).hasSize(1);
  }

  @Test
  void longPollsAreLimitedAndLetGoWhenTheirClientsLeave() throws IOException {
    List<Socket> polls =
        Stream.generate(() -> SseReader.connect(gateway, "/inbox/extract?wait=5m"))
            .limit(1001)
            .toList();
    Wait.until(() -> assertThat(polls).filteredOn(poll -> isAnswered(poll)).hasSize(1));
    assertThat(gateway.get("/inbox/extract?wait=5m").status()).isEqualTo(503);
    assertThat(gateway.get("/inbox/extract").body()).isEqualTo(EMPTY);

    for (Socket poll : polls) {
      poll.close();
    }

    Wait.until(() -> assertThat(gateway.get("/inbox/extract?wait=300ms").body()).isEqualTo(EMPTY));
  }

  @Test
  void ownPathsTokenAndExpiry() {
    gateway.ingest("s", event("k", 1));

    assertThat(gateway.get("/own/fetch").status()).isEqualTo(401);
    assertThat(gateway.get("/own/fetch?token=t&batch_size=x").detail())
        .isEqualTo("?batch_size= must be a whole number");
    Wait.until(
        () ->
            assertThat(gateway.get("/own/fetch", "Authorization", "Bearer t").body())
                .isEqualTo(EMPTY));
    assertThat(gateway.get("/inbox/extract").list("events")).hasSize(1);
  }

  private static boolean isAnswered(Socket socket) {
    try {
      return socket.getInputStream().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Client.Answer mark(Json batch) {
    return gateway.post("/inbox/mark-processed?batch_id=" + batch.at("batch_id"), "");
  }
}
