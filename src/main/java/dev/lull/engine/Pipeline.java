package dev.lull.engine;

import dev.lull.engine.audit.Act;
import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.ingest.Checkpoint;
import dev.lull.engine.ingest.GroupCommitter;
import dev.lull.engine.ingest.Receipt;
import dev.lull.engine.ingest.RecentArrivals;
import dev.lull.engine.metrics.RuleMeters;
import dev.lull.engine.promote.Promoter;
import dev.lull.engine.promote.WindowControl;
import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.Deadlines;
import dev.lull.engine.window.Releases;
import dev.lull.engine.window.StoredWatch;
import dev.lull.engine.window.WatchRows;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WritePlan;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.FailingWindows;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.WriteRunner;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchKey;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.Sql;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes events in, holds them as their rules say, and releases them into the event log. This class
 * puts the engine's parts together, and is what sources and the admin API call.
 */
public final class Pipeline implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Pipeline.class);

  /** For the two promoters, the rules' watcher and an operator. */
  private static final int OTHER_WRITERS = 4;

  private final Database database;
  private final Database forWrites;
  private final Database forHeartbeat;
  private final Node node;
  private final ActivityLog activity = new ActivityLog();
  private final RecentArrivals recent = new RecentArrivals();
  private final EventLog events;
  private final RuleMeters meters;
  private final WriteRunner runner;
  private final List<Loop> loops;

  // Tests step these by hand, in a pipeline that was not started.
  final Heartbeat heartbeat;
  final RulesInForce rules;
  final GroupCommitter committer;
  final Promoter promoter;

  /**
   * Deals with an outage before anything else can happen. It takes events once it is {@linkplain
   * #configure configured}.
   *
   * @param answering completes receipts, so that the next batch can start meanwhile
   */
  public Pipeline(Database database, Node node, MeterRegistry registry, Executor answering) {
    // Sinks and operators cannot use up the connections of ingest and of the heartbeat.
    this.forWrites = database.reserve(GroupCommitter.WRITERS + OTHER_WRITERS);
    this.forHeartbeat = database.reserve(1);
    this.database = database;
    this.node = node;
    this.events = new EventLog(database);
    this.meters = new RuleMeters(registry);
    this.heartbeat = new Heartbeat(forHeartbeat, node, Deadlines::after);
    this.rules = new RulesInForce(forWrites, node, this::forgetEvents);
    this.runner = new WriteRunner(forWrites, node, heartbeat, rules, this::afterCommit);
    Claims claims = new Claims();
    FailingWindows failing = new FailingWindows(forWrites, runner);
    this.committer = new GroupCommitter(node, rules, runner, claims, failing, answering);
    this.promoter = new Promoter(node, rules, runner, claims, failing, committer::afterPromotion);
    this.loops =
        List.of(
            new Loop("watching events", () -> events.watchOnce(node.hasPeers())),
            new Loop("watching the rules", rules::watchOnce),
            new Loop("the activity log", () -> activity.flushOnce(database)));
    heartbeat.runOnce();
    rules.refresh();
  }

  /**
   * Puts these rules in force, on every node. Open windows carry on. A source that is left out
   * loses its watches.
   */
  public void configure(Collection<SourceRules> sources) {
    rules.configure(sources);
    sources.forEach(meters::register);
    // An edit may have added expected keys.
    promoter.expect(Instant.EPOCH);
  }

  public void start() {
    committer.start();
    promoter.start();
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
    recent.add(source.name(), incoming, node.now());
    return committer.submit(source.name(), incoming, notes, checkpoint);
  }

  public WindowControl windows() {
    return new WindowControl(database, node, rules, runner);
  }

  /** Stops watching these keys, releases nothing for them, and returns how many were watched. */
  public int cancelWatches(Collection<UUID> keyIds, Act act) {
    return runner.run(
        (transaction, changes) -> {
          List<StoredWatch> found = new WatchRows(transaction).ofKeys(keyIds);
          found.forEach(changes.watches()::cancelByHand);
          transaction.plan().add(WritePlan.LockMode.EXCLUSIVE, act.statements(found.size()));
          return found.size();
        });
  }

  /** The watch in force that a key belongs to. */
  public Optional<Watch> watchOf(WatchKey key) {
    return rules.catalog().watch(key);
  }

  /** Changes windows or events in SQL, under the write lock, and has every node drop its caches. */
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

  /** Whether this node can write to the database right now. */
  public CompletableFuture<Boolean> checkHealth() {
    return rules.needUpgrade() ? CompletableFuture.completedFuture(false) : heartbeat.checkHealth();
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
    committer.close();
    promoter.close();
    loops.forEach(Loop::close);
    try {
      heartbeat.close();
      activity.flushOnce(database);
    } catch (DatabaseException e) {
      log.warn("Stopping without signing off: {}", e.getMessage());
    }
    forWrites.close();
    forHeartbeat.close();
  }

  private void forgetEvents() {
    events.forgetRecent();
    recent.clear();
  }

  private void afterCommit(WindowChanges changes) {
    Releases releases = changes.releases();
    releases.announceTo(events);
    promoter.expect(changes.earliestNewDeadline());
    meters.record(releases.counts());
    activity.record(releases.counts());
  }
}
