package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.ingest.Receipt;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Connector;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Timeline;
import dev.lull.testing.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One transaction is held up in the database, and the others go on around it. */
@Tag("slow")
class OverlappingWritesTest {

  private final SteppedPipeline gateway = new SteppedPipeline();

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void aTransactionThatWaitsHoldsUpOnlyItsOwnKeys() throws SQLException {
    gateway.start("strategy: debounce, window: '#{data == 4 ? 5 : 60}', max_wait: 100");
    gateway.send(List.of(event("slow", "1")), false);
    CompletableFuture<Receipt> slow;
    CompletableFuture<Receipt> later;
    CompletableFuture<Void> heldUp;
    try (Connection blocker = Connector.asOperator(gateway.address)) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("SELECT pg_advisory_xact_lock(1)");
      gateway.execute(
          """
          CREATE FUNCTION hold_up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
          CREATE TRIGGER hold_up BEFORE UPDATE ON pending_events FOR EACH ROW EXECUTE FUNCTION hold_up()
          """);
      slow = gateway.submit(List.of(event("slow", text(600_000))), false);
      heldUp = CompletableFuture.runAsync(gateway.pipeline.committer::runOnce);
      Wait.until(
          () ->
              assertThat(
                      gateway.number(
                          "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"))
                  .isOne());

      later = gateway.submit(List.of(event("slow", "3")), false);
      gateway.send(List.of(event("other", "4")), false);
      gateway.at(6).pipeline.promoter.runOnce();

      assertThat(released()).containsExactly("other");
      assertThat(later).isNotDone();
      assertThat(slow).isNotDone();
    }
    heldUp.join();
    gateway.step();

    assertThat(later).isCompleted();
    assertThat(gateway.finish())
        .extracting(out -> out.event().entityId() + out.event().data())
        .containsExactly("other4", "slow3");
  }

  @Test
  void aVeryLargeRequestCommitsInPartsWithOneReceipt() {
    gateway.start("strategy: debounce, window: 5");
    List<Event> events =
        new ArrayList<>(IntStream.range(0, 5001).mapToObj(n -> numbered("k" + n, n)).toList());
    events.add(events.get(0));
    events.add(numbered("k1", 9999));

    Receipt receipt = gateway.send(events, true);

    assertThat(receipt).isEqualTo(new Receipt(5002, 1, List.of(), List.of()));
    assertThat(gateway.number("SELECT count(DISTINCT xmin::text) FROM pending_events"))
        .isEqualTo(2);
    assertThat(gateway.number("SELECT data::text::int FROM pending_events WHERE count = 2"))
        .isEqualTo(9999);
  }

  @Test
  void aPartThatFailsStopsTheRestSoThatAResendKeepsTheOrder() {
    gateway.start("strategy: debounce, window: 5");
    gateway.execute("ALTER TABLE pending_events ADD CONSTRAINT refuse CHECK (count <= 5000)");
    List<Event> events = IntStream.range(0, 10_001).mapToObj(n -> numbered("k", n)).toList();

    CompletableFuture<Receipt> failed = gateway.submit(events, true);
    gateway.step();
    assertThat(failed).isCompletedExceptionally();
    gateway.execute("ALTER TABLE pending_events DROP CONSTRAINT refuse");

    assertThat(gateway.send(events, true)).isEqualTo(new Receipt(5001, 5000, List.of(), List.of()));
    assertThat(gateway.finish())
        .extracting(out -> out.event().data().toString())
        .containsExactly("10000");
  }

  @Test
  void aLargeWindowClosesApartFromThoseThatAreDueAfterIt() {
    gateway.start("strategy: debounce, window: 5");
    gateway.send(List.of(event("large", text(2_000_000)), event("small", "1")), false);

    gateway.at(6).pipeline.promoter.runOnce();
    assertThat(released()).containsExactly("small");
    gateway.step();
    assertThat(released()).containsExactly("small", "large");
  }

  @Test
  void windowsThatAreAllDueAtOnceCloseABatchAtATime() {
    gateway.start("schedule: '0 * * * *', timezone: UTC, strategy: batch");
    gateway.send(IntStream.range(0, 4500).mapToObj(n -> event("k" + n, "1")).toList(), false);
    gateway.at(3600);

    IntStream.range(0, 2).forEach(n -> gateway.pipeline.promoter.runOnce());
    assertThat(released()).hasSize(4000);
    gateway.step();
    assertThat(released()).hasSize(4500).doesNotHaveDuplicates();
  }

  @Test
  void aRequestThatClosesALargeWindowLeavesItsBatch() {
    gateway.start("strategy: debounce, window: 5, aggregation: collect");
    gateway.send(List.of(event("large", text(2_000_000))), false);
    CompletableFuture<Receipt> bystander = gateway.submit(List.of(event("small", "1")), false);
    CompletableFuture<Receipt> closing = gateway.submit(List.of(event("large", "2")), false);

    Wait.until(
        () -> {
          gateway.pipeline.committer.runOnce();
          assertThat(bystander).isCompleted();
        });
    assertThat(closing).isNotDone();
    gateway.step();

    assertThat(closing).isCompleted();
    assertThat(released()).containsExactly("large");
    assertThat(gateway.finish().stream().skip(1))
        .as("each was taken once")
        .extracting(out -> out.event().data().toString())
        .containsExactly("[1]", "[2]");
  }

  @Test
  void whilePromotionIsBehindIngestTakesFewerEventsThanItClosesWindows() {
    gateway.start("strategy: debounce, window: 5");
    gateway.send(
        IntStream.range(0, 1500).mapToObj(n -> event("k" + n, text(10_000))).toList(), false);
    List<CompletableFuture<Receipt>> flood =
        IntStream.range(0, 1000)
            .mapToObj(n -> gateway.submit(List.of(event("new" + n, "1")), false))
            .toList();

    gateway.at(6).step();

    assertThat(flood).filteredOn(CompletableFuture::isDone).hasSize(released().size() / 2);
    gateway.finish();
    assertThat(flood).allMatch(CompletableFuture::isDone);
  }

  private List<String> released() {
    return gateway.released().stream().map(out -> out.event().entityId()).toList();
  }

  private static Event numbered(String entity, int number) {
    return new Event(
        "id" + number, "e", entity, null, JsonReader.parse("" + number), Json.EMPTY_OBJECT);
  }

  private static Event event(String entity, String data) {
    return Timeline.event("e", entity, 0, data);
  }

  private static String text(int length) {
    return '"' + "x".repeat(length) + '"';
  }
}
