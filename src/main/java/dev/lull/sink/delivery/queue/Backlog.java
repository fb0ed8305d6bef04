package dev.lull.sink.delivery.queue;

import static java.util.Objects.requireNonNullElseGet;

import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.Expiry;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every sink that owes its events has: a queue in the database that follows the log. It is
 * changed in rounds. A round is planned from what this node remembers, and is one trip, which fails
 * as a whole if the sink has changed meanwhile. Rounds come from one job, and so one at a time.
 */
public final class Backlog {

  private static final String CHECK =
      """
      UPDATE sinks SET cursor = ?, clock = greatest(clock, ?), failing_since = ?
      WHERE id = ? AND version = ? AND cursor <= ?
      """;

  private final Sink sink;
  private final SinkContext context;
  private final SinkLease lease;
  private final SinkClock clock;
  private final DeliveryCounters counters;
  private final Replays replays;
  private final ExpirySweep sweep;

  /** Null when it has to be read again. */
  private final AtomicReference<@Nullable SinkState> state = new AtomicReference<>();

  private final AtomicLong invalidations = new AtomicLong();
  private volatile Runnable wake = () -> {};
  private boolean replaying;
  private long committedThrough;

  /**
   * A round that is being planned.
   *
   * @param followed the new events that it queues
   * @param through where the cursor will be
   * @param takesAll whether it queues every event that has come since the last round that committed
   */
  public record Round(
      DeliveryQueue queue, SinkState state, Matches followed, long through, boolean takesAll) {

    public boolean isPaused() {
      return state.paused();
    }
  }

  public Backlog(Sink sink, Expiry expiry, SinkContext context) {
    this.sink = sink;
    this.context = context;
    this.lease = new SinkLease(sink.name(), context);
    this.clock = new SinkClock(context.clock());
    this.counters = new DeliveryCounters(sink.name(), context.registry());
    this.replays = new Replays(context);
    this.sweep = new ExpirySweep(expiry, context.database());
  }

  /** Bids for the sink's lease. The job that makes the rounds is woken whenever it has work. */
  public void start(Loop job) {
    wake = job::wake;
    lease.bid(this::reread);
    job.start();
  }

  public SinkLease lease() {
    return lease;
  }

  /** Has the next round begin by reading the sink again. */
  public void invalidate() {
    invalidations.incrementAndGet();
    state.set(null);
  }

  /**
   * Makes a round that follows the log, and in which {@code work} does the rest. Returns false if
   * the sink had changed, so that nothing was done.
   */
  public boolean round(Consumer<Round> work) {
    return round(() -> read(context.database()::send), SinkState::failingSince, work);
  }

  /**
   * The same for rounds that only the holder of the lease may make.
   *
   * @param reread told when the sink has been read again, and what was remembered of it is void
   */
  public boolean roundAsHolder(
      Consumer<SinkState> reread, Supplier<@Nullable Instant> failingSince, Consumer<Round> work) {
    return round(() -> readAsHolder(reread), known -> failingSince.get(), work);
  }

  /**
   * The holder's own part of a round: replays and expiry. Returns whether any lane's first event
   * changed.
   */
  public boolean replayAndExpire(Round round, LongPredicate inHand) {
    replaying =
        replaying
            && round.state.hasFilter()
            && replays.advance(
                round.queue, FilterSpan.covering(round.state.filters(), FilterSpan.OPEN));
    return sweep.sweep(round.queue, inHand) || replaying;
  }

  /** How long until the holder has more to follow, replay or expire. */
  public Duration idle() {
    return isBehind() || replaying
        ? Duration.ZERO
        : SinkClock.until(sweep.next(), clock.read().now());
  }

  public boolean isBehind() {
    SinkState known = state.get();
    return known == null || (known.cursor() < context.log().head() && known.hasFilter());
  }

  public String name() {
    return sink.name();
  }

  public SinkClock clock() {
    return clock;
  }

  public @Nullable SinkState state() {
    return state.get();
  }

  /** Moves past a stretch of the log with no round, if the filters can take nothing in it. */
  public void pass(long after, long through, Set<Filter.Labels> labels) {
    SinkState known = state.get();
    if (known != null && known.cursor() >= through) {
      return;
    }
    if (known == null
        || known.cursor() < after
        || !known.hasFilter()
        || known.mayTakeAny(labels)
        || !state.compareAndSet(known, known.at(through))) {
      wake.run();
    }
  }

  /** For when the sink has changed. */
  public void reread() {
    invalidate();
    wake.run();
  }

  private boolean round(
      Supplier<SinkState> read,
      Function<SinkState, @Nullable Instant> failingSince,
      Consumer<Round> work) {
    try {
      SinkState known = requireNonNullElseGet(state.get(), read);
      Round round = begin(known, failingSince.apply(known));
      work.accept(round);
      commit(round);
      return true;
    } catch (RuntimeException | VirtualMachineError failure) {
      // Whether the round committed may not be known.
      state.set(null);
      if (failure instanceof DatabaseException e && e.isConflict()) {
        return false;
      }
      throw failure;
    }
  }

  private SinkState readAsHolder(Consumer<SinkState> reread) {
    long epoch = lease.epoch();
    SinkState read = read(trip -> lease.send(trip, epoch));
    reread.accept(read);
    lease.noteRead(epoch);
    return read;
  }

  private SinkState read(Consumer<StatementBatch> send) {
    long seen = invalidations.get();
    StatementBatch trip = new StatementBatch();
    Supplier<SinkState> found = SinkState.read(trip, sink.name());
    send.accept(trip);
    SinkState read = found.get();
    state.set(read);
    if (invalidations.get() != seen) {
      // What was changed meanwhile may have been read as it was before.
      state.set(null);
    }
    clock.reach(read.clock());
    sweep.expect(clock.read().now());
    replaying = read.replaying();
    return read;
  }

  private Round begin(SinkState known, @Nullable Instant failingSince) {
    Matches followed = new Matches(context, known.id(), 0);
    long through = known.cursor();
    long head = context.log().head();
    if (through < head && known.hasFilter()) {
      through =
          followed.judge(
              context.reader().after(through, head, Matches.PAGE_EVENTS, Matches.PAGE_CHARS),
              event -> FilterSpan.covering(known.filters(), event.id()));
    }
    SinkClock.Time time = clock.read();
    StatementBatch trip = new StatementBatch();
    trip.require(
        CHECK, through, time.now(), failingSince, known.id(), known.version(), known.cursor());
    DeliveryQueue queue = new DeliveryQueue(trip, known.id(), time);
    followed.write(queue);
    return new Round(
        queue,
        known,
        followed,
        through,
        known.cursor() == committedThrough && !followed.leftAnyOut());
  }

  private void commit(Round round) {
    if (round.queue.isUsed()) {
      context.database().send(round.queue.trip());
      committedThrough = round.through;
      round.queue.report(counters);
      sweep.expect(round.queue.time().now());
    }
    state.updateAndGet(known -> known == null ? null : known.at(round.through));
  }
}
