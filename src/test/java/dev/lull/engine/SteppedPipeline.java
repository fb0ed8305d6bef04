package dev.lull.engine;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.WindowId;
import dev.lull.engine.ingest.Receipt;
import dev.lull.engine.watch.Outages;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchState;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Timeline;
import dev.lull.testing.WatchTimeline;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A pipeline on real PostgreSQL, with no threads, and a database clock that the test sets. */
final class SteppedPipeline implements AutoCloseable {

  final DatabaseAddress address;
  final Database database;
  final MeterRegistry meters = new SimpleMeterRegistry();
  Pipeline pipeline;
  private SourceRules inlet;
  private List<Watch> watches = List.of();
  private Instant now = Timeline.ZERO;

  SteppedPipeline() {
    this(TestPostgres.newDatabase());
  }

  SteppedPipeline(DatabaseAddress address) {
    this.address = address;
    this.database = Database.open(address);
    execute("CREATE TABLE test_clock AS SELECT '" + now + "'::timestamptz AS at");
    execute(
        "CREATE OR REPLACE FUNCTION gateway_now() RETURNS timestamptz LANGUAGE sql AS 'SELECT at FROM test_clock'");
  }

  /** Gives these watches to the nodes that start from now on. */
  SteppedPipeline watching(String... settings) {
    watches = Stream.of(settings).map(WatchTimeline::read).toList();
    return this;
  }

  /** Starts a node with this rule, or with none. */
  SteppedPipeline start(String rule) {
    return startAll(rule.isEmpty() ? List.of() : Timeline.rules(rule));
  }

  /** The new node takes the place of the last one, with no outage between them. */
  SteppedPipeline startAll(List<Rule> rules) {
    if (pipeline != null) {
      pipeline.close();
    }
    execute("DELETE FROM nodes");
    pipeline = join(rules);
    return this;
  }

  /** Another node, whose own clock stands still between its heartbeats. */
  Pipeline join(List<Rule> rules) {
    inlet = new SourceRules("s", Duration.ofSeconds(100), rules, watches);
    Pipeline node = new Pipeline(database, new Node(() -> 0), meters, Runnable::run);
    node.configure(List.of(inlet));
    return node;
  }

  SteppedPipeline startWithoutTheSource() {
    pipeline.close();
    execute("DELETE FROM nodes");
    pipeline = joinWithoutTheSource();
    return this;
  }

  Pipeline joinWithoutTheSource() {
    Pipeline node = new Pipeline(database, new Node(() -> 0), meters, Runnable::run);
    node.configure(List.of());
    return node;
  }

  SteppedPipeline reset(String rule) {
    execute(
        "DELETE FROM pending_events; DELETE FROM pending_parts; DELETE FROM remembered_keys; DELETE FROM events; DELETE FROM fates; DELETE FROM seen_ids;"
            + " DELETE FROM watched_keys; DELETE FROM parked_keys; DELETE FROM outages; DELETE FROM tallies; UPDATE sources SET watches = NULL");
    return at(0).start(rule);
  }

  SteppedPipeline at(double seconds) {
    return at(Timeline.at(seconds));
  }

  SteppedPipeline at(Instant time) {
    now = time;
    database.send(
        new StatementBatch()
            .update(
                "UPDATE nodes SET seen_at = ?, alive_until = ?::timestamptz + '5s' WHERE alive_until > gateway_now()",
                time,
                time));
    return jumpTo(time);
  }

  /** Sets the clock with no heartbeat on the way, as in an outage or when it is stepped. */
  SteppedPipeline jumpTo(Instant time) {
    now = time;
    database.send(new StatementBatch().update("UPDATE test_clock SET at = ?", time));
    if (pipeline != null) {
      pipeline.heartbeat.runOnce();
    }
    return this;
  }

  CompletableFuture<Receipt> submit(List<Event> events, boolean dedupe) {
    return submit(pipeline, events, dedupe);
  }

  private CompletableFuture<Receipt> submit(Pipeline node, List<Event> events, boolean dedupe) {
    return node.submit(
        inlet,
        events.stream()
            .map(event -> new Incoming(event, dedupe ? Text.fingerprint(event.id()) : null))
            .toList(),
        List.of());
  }

  Receipt send(List<Event> events, boolean dedupe) {
    return send(pipeline, events, dedupe);
  }

  Receipt send(Pipeline node, List<Event> events, boolean dedupe) {
    CompletableFuture<Receipt> receipt = submit(node, events, dedupe);
    step(node);
    return receipt.join();
  }

  /** Sends each event of a timeline at its own time, with no promoter in between. */
  SteppedPipeline play(String in) {
    Timeline.events(in).forEach(event -> at(event.occurredAt()).send(List.of(event), false));
    return this;
  }

  /** One step of each promoter, and then as many of ingest as it has work for. */
  void step() {
    step(pipeline);
  }

  private static void step(Pipeline node) {
    node.promoter.runOnce();
    node.promoter.runSoloOnce();
    while (!node.committer.runOnce().equals(Loop.UNTIL_WOKEN)) {
      Thread.onSpinWait();
    }
  }

  /** Has the promoter run at every deadline up to this time. */
  SteppedPipeline promoteUntil(Instant limit) {
    for (Instant due = nextDeadline(); !due.isAfter(limit); due = nextDeadline()) {
      at(Times.later(now, due)).step();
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
    return database.transaction(sql -> sql.list("SELECT * FROM pending_events", WindowId::of));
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
        sql -> {
          Outages outages = new Outages(sql);
          return Stream.concat(
                  sql
                      .list(
                          "SELECT flush_at FROM pending_events ORDER BY 1 LIMIT 1",
                          row -> row.instant("flush_at"))
                      .stream(),
                  sql.list("SELECT * FROM watched_keys", outages::stateOf).stream()
                      .map(WatchState::deadline)
                      .filter(Objects::nonNull))
              .min(Comparator.naturalOrder())
              .orElse(Instant.MAX);
        });
  }
}
