package dev.lull.pipeline;

import dev.lull.cluster.Node;
import dev.lull.coalesce.SourceRules;
import dev.lull.config.DatabaseAddress;
import dev.lull.database.Database;
import dev.lull.event.Envelope;
import dev.lull.event.Event;
import dev.lull.event.Incoming;
import dev.lull.history.EventColumns;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Timeline;
import dev.lull.text.Text;
import dev.lull.text.Times;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** A pipeline on real PostgreSQL, with no threads, and a database clock that the test sets. */
final class SteppedPipeline implements AutoCloseable {

  final DatabaseAddress address = TestPostgres.newDatabase();
  final Database database = Database.open(address);
  final MeterRegistry meters = new SimpleMeterRegistry();
  Pipeline pipeline;
  private SourceRules inlet;
  private Instant now = Timeline.ZERO;

  SteppedPipeline() {
    String takeTurn =
        database.transaction(
            sql ->
                sql.one(
                    "SELECT pg_get_functiondef('take_turn'::regproc) AS text",
                    row -> row.text("text")));
    execute("CREATE TABLE test_clock AS SELECT '" + now + "'::timestamptz AS at");
    execute(takeTurn.replace("clock_timestamp()", "(SELECT at FROM test_clock)"));
  }

  /** Starts a node with this rule, or with none. */
  SteppedPipeline start(String rule) {
    return start(rule, new Leeway(Duration.ZERO, Duration.ZERO));
  }

  SteppedPipeline start(String rule, Leeway leeway) {
    inlet =
        new SourceRules(
            "s", Duration.ofSeconds(100), rule.isEmpty() ? List.of() : Timeline.rules(rule));
    pipeline = new Pipeline(database, new Node(), List.of(inlet), meters, Runnable::run, leeway);
    return this;
  }

  SteppedPipeline reset(String rule) {
    execute(
        "DELETE FROM pending_events; DELETE FROM pending_parts; DELETE FROM remembered_keys; DELETE FROM events");
    return at(0).start(rule);
  }

  SteppedPipeline at(double seconds) {
    return at(Timeline.at(seconds));
  }

  SteppedPipeline at(Instant time) {
    now = time;
    database.run(sql -> sql.update("UPDATE test_clock SET at = ?", time));
    return this;
  }

  /** No node has been alive since then. */
  void outageSince(double seconds) {
    database.run(
        sql ->
            sql.update(
                "UPDATE nodes SET seen_at = ?, alive_until = ?",
                Timeline.at(seconds),
                Timeline.at(seconds)));
  }

  CompletableFuture<Receipt> submit(List<Event> events, boolean dedupe) {
    return pipeline.submit(
        inlet,
        events.stream()
            .map(event -> new Incoming(event, dedupe ? Text.fingerprint(event.id()) : null))
            .toList(),
        List.of());
  }

  Receipt send(List<Event> events, boolean dedupe) {
    CompletableFuture<Receipt> receipt = submit(events, dedupe);
    turn();
    return receipt.join();
  }

  /** Sends each event of a timeline at its own time, with no promoter in between. */
  SteppedPipeline play(String in) {
    Timeline.events(in).forEach(event -> at(event.occurredAt()).send(List.of(event), false));
    return this;
  }

  void turn() {
    pipeline.runOnce();
  }

  /** Has the promoter run at every deadline up to this time. */
  SteppedPipeline promoteUntil(Instant limit) {
    for (Instant due = nextDeadline(); !due.isAfter(limit); due = nextDeadline()) {
      at(Times.later(now, due)).turn();
    }
    return this;
  }

  List<Envelope> finish() {
    return promoteUntil(Timeline.at(1_000_000)).released();
  }

  List<Envelope> released() {
    return database.transaction(
        sql -> sql.list("SELECT * FROM events ORDER BY id", EventColumns::envelope));
  }

  List<UUID> openWindows() {
    return database.transaction(
        sql -> sql.list("SELECT id FROM pending_events", row -> row.uuid("id")));
  }

  long number(String query) {
    return database.transaction(sql -> sql.number(query));
  }

  void execute(String statements) {
    database.run(sql -> sql.execute(statements));
  }

  @Override
  public void close() {
    database.close();
  }

  private Instant nextDeadline() {
    return database.transaction(
        sql ->
            sql.first(
                    "SELECT flush_at FROM pending_events ORDER BY 1",
                    row -> row.instant("flush_at"))
                .orElse(Instant.MAX));
  }
}
