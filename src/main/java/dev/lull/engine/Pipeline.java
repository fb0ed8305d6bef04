package dev.lull.engine;

import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.ingest.Checkpoint;
import dev.lull.engine.ingest.GroupCommitter;
import dev.lull.engine.ingest.Receipt;
import dev.lull.engine.ingest.RecentArrivals;
import dev.lull.engine.ingest.Submission;
import dev.lull.engine.ingest.SubmissionQueue;
import dev.lull.engine.metrics.RuleMeters;
import dev.lull.engine.promote.Promoter;
import dev.lull.engine.promote.Scanner;
import dev.lull.engine.promote.WindowControl;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.Deadlines;
import dev.lull.engine.window.Releases;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.Suspects;
import dev.lull.engine.write.Turns;
import dev.lull.engine.write.Upcoming;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Sql;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes events in, holds them as their rules say, and releases them into the event log. */
public final class Pipeline implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Pipeline.class);

  private final Database database;
  private final Database ingest;
  private final Database beating;
  private final Node node;
  private final SubmissionQueue queue;
  private final ActivityLog activity = new ActivityLog();
  private final RecentArrivals recent = new RecentArrivals(MemoryBudget.process());
  private final Loop writing = new Loop("ingest", GroupCommitter.WRITERS, this::commitOnce);
  private final Loop scanning = new Loop("reading windows", this::scanOnce);
  private final Loop promoting = new Loop("promotion", this::promoteOnce);
  private final Loop promotingLarge =
      new Loop("promotion of large windows", this::promoteLargeOnce);
  private final EventLog events;
  private final RuleMeters meters;
  private final Heartbeat heartbeat;
  private final RulesInForce rules;
  private final Turns turns;
  private final GroupCommitter committer;
  private final Scanner scanner;
  private final Promoter promoter;
  private final Promoter ofLarge;
  private final List<Loop> loops;

  /**
   * Deals with an outage before anything else can happen, and puts these sources' rules in force.
   *
   * @param answering completes receipts, so that the next turn can start meanwhile
   */
  public Pipeline(
      Database database,
      Node node,
      Collection<SourceRules> sources,
      MeterRegistry registry,
      Executor answering) {
    // Sinks and operators cannot use up the connections of ingest and of the heartbeat.
    this.ingest = database.reserve(GroupCommitter.WRITERS + 4);
    this.beating = database.reserve(1);
    this.database = database;
    this.node = node;
    this.events = new EventLog(database);
    this.meters = new RuleMeters(registry);
    this.heartbeat = new Heartbeat(beating, node, Deadlines::after);
    this.rules = new RulesInForce(ingest, node, this::forgetEvents);
    Upcoming upcoming = new Upcoming(node, scanning::wake, promoting::wake, promotingLarge::wake);
    this.turns = new Turns(ingest, node, heartbeat, rules, upcoming, this::count);
    this.queue = new SubmissionQueue(turns.claims(), writing::wake);
    Suspects suspects = new Suspects(turns);
    this.scanner = new Scanner(node, turns, upcoming);
    this.promoter =
        new Promoter(
            node,
            turns,
            upcoming,
            upcoming.ordinary,
            suspects,
            closed -> queue.keepPaceWith(closed, upcoming.isBehind()));
    this.ofLarge =
        new Promoter(node, turns, upcoming, upcoming.large, suspects, closed -> queue.lookAgain());
    this.committer = new GroupCommitter(turns, suspects, rules, queue, answering);
    this.loops =
        List.of(
            writing,
            scanning,
            promoting,
            promotingLarge,
            new Loop("the ingest deadline", () -> queue.giveUpOnce(node.isAlive())),
            new Loop("watching events", () -> events.watchOnce(node.hasPeers())),
            new Loop("watching the rules", this::watchOnce),
            new Loop("the activity log", () -> activity.flushOnce(database)));
    heartbeat.runOnce();
    configure(sources);
  }

  /** Puts these rules in force, on every node. Open windows carry on. */
  public void configure(Collection<SourceRules> sources) {
    rules.configure(sources);
    sources.forEach(meters::register);
  }

  public void start() {
    loops.forEach(Loop::start);
    heartbeat.start();
  }

  /** Completes once the events are on disk. If it fails, they may or may not be. */
  public CompletableFuture<Receipt> submit(
      SourceRules source, List<Incoming> incoming, List<String> notes) {
    return submit(source, incoming, notes, Checkpoint.NONE);
  }

  public CompletableFuture<Receipt> submit(
      SourceRules source, List<Incoming> incoming, List<String> notes, Checkpoint checkpoint) {
    Instant now = node.now();
    Submission submission =
        new Submission(rules.of(source.name(), now), incoming, notes, checkpoint);
    recent.add(source.name(), incoming, now);
    queue.add(submission);
    return submission.receipt;
  }

  public WindowControl windows() {
    return new WindowControl(database, node, rules, turns);
  }

  /**
   * Changes windows or events in SQL, under the turn lock, and has every node forget what it knew.
   */
  public <T> T exclusively(Function<Sql, T> work) {
    T result =
        database.transaction(
            sql -> {
              WriteTransaction.lock(sql);
              Catalog.noteErasure(sql);
              return work.apply(sql);
            });
    rules.refresh();
    return result;
  }

  /** Whether the database takes a write right now. */
  public CompletableFuture<Boolean> checkHealth() {
    return heartbeat.checkHealth();
  }

  public EventLog events() {
    return events;
  }

  /** A source's last events on this node, oldest first. */
  public List<RecentArrivals.Arrived> recent(SourceRules source) {
    return recent.of(source.name());
  }

  /** The rules that are applied to a source, which may be another node's. */
  public SourceRules inForce(String source) {
    return rules.of(source, node.now());
  }

  @Override
  public void close() {
    loops.forEach(Loop::close);
    try {
      heartbeat.close();
      activity.flushOnce(database);
    } catch (DatabaseException e) {
      log.warn("Stopping without signing off: {}", e.getMessage());
    }
    ingest.close();
    beating.close();
  }

  /** One step of each loop that takes turns, for a pipeline that was not started. */
  void runOnce() {
    scanOnce();
    promoteOnce();
    promoteLargeOnce();
    while (queue.isWorthALook()) {
      commitOnce();
    }
  }

  Duration commitOnce() {
    return turns.guarded(committer::runOnce);
  }

  Duration scanOnce() {
    return turns.guarded(scanner::runOnce);
  }

  Duration promoteOnce() {
    return turns.guarded(promoter::runOnce);
  }

  private Duration promoteLargeOnce() {
    return turns.guarded(ofLarge::runOnce);
  }

  /** One heartbeat, for a pipeline that was not started. */
  void beat() {
    heartbeat.runOnce();
  }

  Duration watchOnce() {
    return rules.watchOnce();
  }

  private void forgetEvents() {
    events.forgetRecent();
    recent.clear();
  }

  private void count(Releases releases) {
    releases.announceTo(events);
    meters.record(releases.counts());
    activity.record(releases.counts());
  }
}
