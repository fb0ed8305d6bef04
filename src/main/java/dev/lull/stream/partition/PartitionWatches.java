package dev.lull.stream.partition;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.rules.watch.WatchStore;
import dev.lull.rules.watch.Watcher;
import dev.lull.stream.metrics.PartitionCounts;
import dev.lull.stream.state.KeyId;
import dev.lull.stream.state.WatchedRows;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Puts a partition's events and deadlines through the watches, and releases what they give. */
final class PartitionWatches implements WatchStore {

  private static final int EXPIRED_AT_ONCE = 256;

  private final WatchedRows rows;
  private final Outputs outputs;
  private final PartitionCounts counts;
  private final IntPredicate ownsGroup;
  private final Watcher watcher = new Watcher(this);
  private Instant now = Instant.EPOCH;

  PartitionWatches(
      WatchedRows rows, Outputs outputs, PartitionCounts counts, IntPredicate ownsGroup) {
    this.rows = rows;
    this.outputs = outputs;
    this.counts = counts;
    this.ownsGroup = ownsGroup;
  }

  /** Must be called before the first event. */
  void start(Instant time) {
    rows.start(this::owns, time);
  }

  /** Takes those of an event's signals whose keys are in this partition. */
  void accept(List<Signal> signals, Instant time) {
    now = time;
    for (Signal signal : signals) {
      if (owns(signal.key())) {
        watcher.accept(signal, now);
        rows.trim();
      }
    }
  }

  /** Passes the first of the deadlines that are due, and says whether there may be more. */
  boolean expireSomeDue(Instant time) {
    now = time;
    for (int expired = 0; expired < EXPIRED_AT_ONCE; expired++) {
      WatchedRows.Due due = rows.nextDue(now);
      if (due == null) {
        return false;
      }
      watcher.expire(due.watch(), due.key(), now);
      rows.trim();
    }
    return true;
  }

  @Override
  public @Nullable WatchState state(WatchKey key) {
    return rows.state(key);
  }

  @Override
  public void saw(WatchKey key, Event event) {
    rows.putData(key, event.data());
  }

  @Override
  public void release(Notice notice) {
    WatchKey key = notice.key();
    outputs.release(
        new Envelope(
            Envelope.NO_ID,
            Envelope.NO_ID,
            key.source(),
            now,
            notice.event(rows.data(key)),
            key.watch(),
            Text.word(notice.cause())));
    counts.current().released(key.source(), key.watch(), null);
  }

  @Override
  public void put(WatchKey key, @Nullable WatchState state) {
    rows.put(key, state);
  }

  private boolean owns(WatchKey key) {
    return ownsGroup.test(KeyId.of(key).group());
  }
}
