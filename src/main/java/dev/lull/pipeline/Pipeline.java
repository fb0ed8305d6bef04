package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.cluster.Heartbeat;
import dev.lull.cluster.Node;
import dev.lull.coalesce.Coalescer;
import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.SourceRules;
import dev.lull.concurrent.Loop;
import dev.lull.database.Database;
import dev.lull.database.DatabaseException;
import dev.lull.event.Incoming;
import dev.lull.history.EventLog;
import dev.lull.metrics.RuleCounts;
import dev.lull.metrics.RuleMeters;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes events in, holds them as their rules say, and releases them into the event log. */
public final class Pipeline implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Pipeline.class);

  private final Database database;
  private final Node node;
  private final Catalog catalog = new Catalog();
  private final SubmissionQueue queue = new SubmissionQueue();
  private final EventLog events;
  private final ActivityLog activity = new ActivityLog();
  private final Map<String, RecentArrivals> recent = new HashMap<>();
  private final RuleMeters meters;
  private final Heartbeat heartbeat;
  private final GroupCommitter writer;
  private final Loop writing;
  private final List<Loop> loops;

  /**
   * Registers the sources, and deals with an outage before anything else can happen.
   *
   * @param answering completes receipts, so that the next turn can start meanwhile
   */
  public Pipeline(
      Database database,
      Node node,
      Collection<SourceRules> inlets,
      MeterRegistry registry,
      Executor answering) {
    this(database, node, inlets, registry, answering, Leeway.PUNCTUAL);
  }

  Pipeline(
      Database database,
      Node node,
      Collection<SourceRules> inlets,
      MeterRegistry registry,
      Executor answering,
      Leeway leeway) {
    this.database = database;
    this.node = node;
    this.meters = new RuleMeters(registry);
    inlets.forEach(meters::register);
    this.events = new EventLog(database);
    this.heartbeat = new Heartbeat(database.reserve(1), node, (gap, sql) -> Turn.take(sql, node));
    this.writer =
        new GroupCommitter(database, node, catalog, queue, this::count, answering, leeway);
    this.writing = new Loop("ingest", writer::runOnce);
    this.loops =
        List.of(
            writing,
            new Loop("the ingest deadline", () -> queue.giveUpOnce(node.isAlive())),
            new Loop("watching events", () -> events.watchOnce(node.hasPeers())),
            new Loop("the activity log", () -> activity.flushOnce(database)));
    inlets.forEach(inlet -> recent.put(inlet.name(), new RecentArrivals()));
    heartbeat.runOnce();
    database.run(sql -> catalog.register(Turn.take(sql, node).sql(), inlets));
  }

  public void start() {
    loops.forEach(Loop::start);
    heartbeat.start();
  }

  /** Completes once the events are on disk. If it fails, they may or may not be. */
  public CompletableFuture<Receipt> submit(
      SourceRules inlet, List<Incoming> incoming, List<String> notes) {
    return submit(inlet, incoming, notes, Checkpoint.NONE);
  }

  public CompletableFuture<Receipt> submit(
      SourceRules inlet, List<Incoming> incoming, List<String> notes, Checkpoint checkpoint) {
    Submission submission = new Submission(inlet, incoming, notes, checkpoint);
    recent(inlet).add(incoming);
    queue.add(submission);
    writing.wake();
    return submission.receipt;
  }

  /** Closes windows now, and returns how many of them were open. */
  public int flush(Collection<UUID> windows) {
    return closeByHand(windows, Coalescer::flush);
  }

  /** Discards windows with their events, and returns how many of them were open. */
  public int cancel(Collection<UUID> windows) {
    int cancelled = closeByHand(windows, Coalescer::cancel);
    log.info("Cancelled {} open windows by hand", cancelled);
    return cancelled;
  }

  /** Whether the database takes a write right now. */
  public CompletableFuture<Boolean> checkHealth() {
    return heartbeat.checkHealth();
  }

  public EventLog events() {
    return events;
  }

  public RecentArrivals recent(SourceRules inlet) {
    return requireNonNull(recent.get(inlet.name()));
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
    try {
      activity.flushOnce(database);
      heartbeat.close();
    } catch (DatabaseException e) {
      log.warn("Stopping without signing off: {}", e.getMessage());
    }
  }

  /** One turn of the writer, for a pipeline that was not started. */
  void runOnce() {
    writer.commitWaiting();
  }

  private int closeByHand(
      Collection<UUID> windows, BiFunction<KeyState, Instant, Coalescer.Closed> how) {
    record Closed(int count, RuleCounts counts) {}
    Closed closed =
        database.transaction(
            sql -> {
              WindowChanges fold = new WindowChanges(Turn.take(sql, node), catalog, new KeyCache());
              int count = fold.close(windows, how);
              fold.save();
              return new Closed(count, fold.counts());
            });
    count(closed.counts);
    return closed.count;
  }

  private void count(RuleCounts counts) {
    if (counts.releasedAny) {
      events.refresh();
    }
    meters.record(counts);
    activity.record(counts);
  }
}
