package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNullElseGet;

import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sink's queue in the database, which follows the event log.
 *
 * <p>It is changed in rounds. A round is planned from this node's copy of the sink's row, and is
 * committed in one round trip. If the row has changed meanwhile, the whole round fails, and the
 * next one starts by reading the row again. All rounds come from the sink's loop, one at a time.
 */
public final class Backlog {

  /** The first statement of a round. It locks the sink's row, and fails if that has changed. */
  private static final String CHECK =
      """
      UPDATE sinks SET cursor = ?, clock = greatest(clock, ?)
      WHERE id = ? AND version = ? AND cursor <= ?
      """;

  private final Sink sink;
  private final QueuePolicy policy;
  private final SinkContext context;
  private final SinkLease lease;
  private final SinkClock clock;
  private final DeliveryCounters counters;
  private final Replays replays;
  private final ExpirySweep sweep;

  /** This node's copy of the sink's row, or null if that has to be read again. */
  private final AtomicReference<@Nullable StoredSink> stored = new AtomicReference<>();

  private final AtomicLong invalidations = new AtomicLong();
  private volatile Runnable wake = () -> {};
  private boolean replaying;

  /** A round that is being planned. */
  public static final class Round {
    private final DeliveryQueue queue;
    private final StoredSink stored;
    private final List<Delivery> queued;
    private final long cursor;
    private @Nullable Instant failingSince;

    private Round(DeliveryQueue queue, StoredSink stored, List<Delivery> queued, long cursor) {
      this.queue = queue;
      this.stored = stored;
      this.queued = queued;
      this.cursor = cursor;
      this.failingSince = stored.failingSince();
    }

    public DeliveryQueue queue() {
      return queue;
    }

    /** The sink's row as it is before this round. */
    public StoredSink stored() {
      return stored;
    }

    /** The new events from the log that this round queues. */
    public List<Delivery> queued() {
      return queued;
    }

    public void setFailingSince(@Nullable Instant since) {
      if (!Objects.equals(since, failingSince)) {
        failingSince = since;
        queue.batch().update("UPDATE sinks SET failing_since = ? WHERE id = ?", since, stored.id());
      }
    }
  }

  public Backlog(Sink sink, QueuePolicy policy, SinkContext context) {
    this.sink = sink;
    this.policy = policy;
    this.context = context;
    this.lease = new SinkLease(sink.name(), context);
    this.clock = new SinkClock(context.clock());
    this.counters = new DeliveryCounters(sink.name(), context.registry());
    this.replays = new Replays(context);
    this.sweep = new ExpirySweep(policy.expiry(), context.database());
  }

  /** Asks for the sink's lease and starts its loop, which is woken whenever it may have work. */
  public void start(Loop loop) {
    wake = loop::wake;
    lease.request(this::reread);
    loop.start();
  }

  public String name() {
    return sink.name();
  }

  public Filter filter() {
    return sink.filter();
  }

  public SinkLease lease() {
    return lease;
  }

  public SinkClock clock() {
    return clock;
  }

  public @Nullable StoredSink stored() {
    return stored.get();
  }

  /** This node's copy of the sink's row, which is read if there is none. */
  public StoredSink load() {
    return requireNonNullElseGet(stored.get(), () -> read(context.database()::send));
  }

  /** Makes the next round start by reading the sink's row again. */
  public void invalidate() {
    invalidations.incrementAndGet();
    stored.set(null);
  }

  /** Does the same, and wakes the loop. Call it when the sink's row has changed. */
  public void reread() {
    invalidate();
    wake.run();
  }

  /**
   * Makes a round that queues new events, and to which {@code plan} adds the rest. Returns what
   * {@code plan} gave, or nothing if the sink had changed, so that nothing was done.
   */
  public <T> Optional<T> round(Function<Round, T> plan) {
    return commit(this::load, plan);
  }

  /**
   * Does the same for a round that only the holder of the lease may make.
   *
   * @param loaded called before {@code plan} if the sink's row has been read afresh
   */
  public <T> Optional<T> roundAsHolder(Consumer<StoredSink> loaded, Function<Round, T> plan) {
    return commit(() -> readAsHolder(loaded), plan);
  }

  /**
   * Adds a page of a replay and a page of expiry to a round of the lease's holder. Nothing expires
   * in a busy lane. Returns whether any lane may have a new head.
   */
  public boolean replayAndExpire(Round round, LongPredicate isBusyLane) {
    replaying =
        replaying
            && round.stored.hasFilter()
            && replays.advance(
                round.queue, FilterSpan.covering(round.stored.filters(), FilterSpan.OPEN));
    return sweep.sweep(round.queue, isBusyLane) || replaying;
  }

  /** How long it is until there is more to queue, replay or expire. */
  public Duration idle() {
    return isBehind() || replaying
        ? Duration.ZERO
        : SinkClock.until(sweep.next(), clock.read().now());
  }

  /** Whether the log may have events that this sink has yet to look at. */
  public boolean isBehind() {
    StoredSink known = stored.get();
    return known == null || (known.cursor() < context.log().head() && known.hasFilter());
  }

  /**
   * Tells the sink of the events between two ids, which have these labels. If its filters can take
   * none of them, its cursor moves on without a round. Otherwise its loop is woken.
   */
  public void offer(long after, long through, Set<Filter.Labels> labels) {
    StoredSink known = stored.get();
    if (known != null && known.cursor() >= through) {
      return;
    }
    if (known == null
        || known.cursor() < after
        || !known.hasFilter()
        || known.mayTakeAny(labels)
        || !stored.compareAndSet(known, known.with(through, known.failingSince()))) {
      wake.run();
    }
  }

  private <T> Optional<T> commit(Supplier<StoredSink> read, Function<Round, T> plan) {
    try {
      Round round = begin(requireNonNullElseGet(stored.get(), read));
      T planned = plan.apply(round);
      send(round);
      return Optional.of(planned);
    } catch (RuntimeException | VirtualMachineError failure) {
      // The round may or may not have committed, so only the database can tell where the sink is.
      stored.set(null);
      if (failure instanceof DatabaseException e && e.isConflict()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private StoredSink readAsHolder(Consumer<StoredSink> loaded) {
    long epoch = lease.epoch();
    StoredSink read = read(batch -> lease.sendFenced(batch, epoch));
    loaded.accept(read);
    lease.noteRead(epoch);
    return read;
  }

  private StoredSink read(Consumer<StatementBatch> send) {
    long seen = invalidations.get();
    StatementBatch batch = new StatementBatch();
    Supplier<StoredSink> found = StoredSink.read(batch, sink.name());
    send.accept(batch);
    StoredSink read = found.get();
    stored.set(read);
    if (invalidations.get() != seen) {
      // The sink changed during the read, which may have seen it as it was before.
      stored.set(null);
    }
    clock.advanceTo(read.clock());
    sweep.expect(clock.read().now());
    replaying = read.replaying();
    return read;
  }

  private Round begin(StoredSink known) {
    Matches matches = Matches.ofLiveEvents(context, known.id());
    long cursor = known.cursor();
    long head = context.log().head();
    if (cursor < head && known.hasFilter()) {
      cursor =
          matches.test(
              context.reader().after(cursor, head, Matches.PAGE_EVENTS, Matches.PAGE_CHARS),
              event -> FilterSpan.covering(known.filters(), event.id()));
    }
    DeliveryQueue queue = new DeliveryQueue(known.id(), clock.read());
    matches.write(queue);
    if (policy.supersedes() && !matches.taken().isEmpty()) {
      queue.makeSupersededRetriesDue(matches.taken());
    }
    return new Round(queue, known, matches.taken(), cursor);
  }

  /** A round that only moves the cursor is not sent, since the node saves cursors now and then. */
  private void send(Round round) {
    StoredSink before = round.stored;
    DeliveryQueue queue = round.queue;
    Instant now = queue.time().now();
    if (!queue.batch().isEmpty()) {
      StatementBatch check =
          new StatementBatch()
              .require(CHECK, round.cursor, now, before.id(), before.version(), before.cursor());
      context.database().send(check.then(queue.batch()));
      queue.report(counters);
      sweep.expect(now);
    }
    stored.updateAndGet(
        known -> known == null ? null : known.with(round.cursor, round.failingSince));
  }
}
