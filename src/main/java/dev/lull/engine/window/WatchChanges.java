package dev.lull.engine.window;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.WindowId;
import dev.lull.engine.window.StoredWatch.LastEvent;
import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.WatchKey;
import dev.lull.rules.watch.WatchState;
import dev.lull.rules.watch.WatchStore;
import dev.lull.rules.watch.Watcher;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Does for the watched keys of one transaction what {@link WindowChanges} does for its windows. */
public final class WatchChanges implements WatchStore {

  private final WriteTransaction transaction;
  private final KeyCache<StoredWatch> cache;
  private final WatchRows rows;
  private final Releases releases;
  private final Map<UUID, Change> keys = new LinkedHashMap<>();
  private final List<StoredWatch> postponed = new ArrayList<>();
  private final List<WatchRows.Write> writes = new ArrayList<>();

  private static final class Change {
    final StoredWatch before;
    @Nullable WatchState state;
    @Nullable LastEvent newLast;
    boolean isPut;

    Change(StoredWatch before) {
      this.before = before;
      this.state = before.state();
    }
  }

  WatchChanges(WriteTransaction transaction, Releases releases) {
    this.transaction = transaction;
    this.cache = transaction.catalog().watchedKeys();
    this.rows = new WatchRows(transaction);
    this.releases = releases;
  }

  /**
   * Loads the keys of these signals. What cannot be predicted is added to {@code reads}. The caller
   * sends those, and then runs the result.
   */
  public Runnable load(StatementBatch reads, List<Signal> signals) {
    Map<UUID, StoredWatch> toRead = new HashMap<>();
    for (Signal signal : signals) {
      WatchKey key = signal.key();
      if (!keys.containsKey(key.id()) && !toRead.containsKey(key.id())) {
        StoredWatch cached = cache.get(key.id());
        if (transaction.mayPredict() && cache.predictionFor(cached).isTrusted()) {
          add(cached == null ? StoredWatch.absent(key) : cached);
        } else {
          toRead.put(key.id(), StoredWatch.absent(key));
        }
      }
    }
    rows.read(reads, toRead.keySet(), found -> toRead.put(found.id(), found));
    return () -> {
      cache.score(
          toRead,
          read -> read.state() == null,
          (read, cached) -> read.version() == cached.version());
      toRead.values().forEach(this::add);
    };
  }

  /** Does what is due for a key, and returns its next deadline. */
  public Instant expire(StoredWatch found) {
    Change change = add(found);
    transaction
        .catalog()
        .watch(found.key())
        .ifPresentOrElse(
            watch -> new Watcher(this).expire(watch, found.key(), transaction.now()),
            () -> put(found.key(), null));
    return StoredWatch.deadlineOf(change.state);
  }

  /** Drops a key at an operator's request, which releases nothing. */
  public void cancelByHand(StoredWatch found) {
    add(found);
    releases.fates().watchEnded(found.key(), true);
    put(found.key(), null);
  }

  @Override
  public @Nullable WatchState state(WatchKey key) {
    return change(key).state;
  }

  @Override
  public void saw(WatchKey key, Event event) {
    String eventId = transaction.catalog().isStage(key.source()) ? event.id() : null;
    change(key).newLast = new LastEvent(event.entityId(), eventId, event.data());
  }

  @Override
  public void release(Notice notice) {
    Change change = change(notice.key());
    releases.add(
        notice,
        change.newLast != null ? change.newLast : change.before.last(),
        change.before.size());
  }

  @Override
  public void put(WatchKey key, @Nullable WatchState state) {
    Change change = change(key);
    change.state = state;
    change.isPut = true;
  }

  @Override
  public void cancelled(WatchKey key) {
    releases.fates().watchEnded(key, false);
  }

  void postpone(StoredWatch key) {
    postponed.add(key);
  }

  void addToPlan() {
    for (Change change : keys.values()) {
      if (change.isPut) {
        writes.add(new WatchRows.Write(change.before, after(change)));
      }
    }
    transaction.inParts(writes, rows::write);
    rows.postpone(postponed);
  }

  /** The first deadline that was set or brought forward, or {@link Instant#MAX}. */
  Instant earliestNewDeadline() {
    Instant earliest = Instant.MAX;
    for (WatchRows.Write write : writes) {
      Instant before = write.before().deadline();
      Instant after = write.after().deadline();
      if (after.isBefore(before) || !before.isAfter(transaction.now())) {
        earliest = Times.earlier(earliest, after);
      }
    }
    return earliest;
  }

  /** Caches the keys as they were committed, without their events. */
  void applyToCache() {
    for (WatchRows.Write write : writes) {
      StoredWatch key = write.after();
      WatchState state = key.state();
      if (state == null
          || 4 * key.key().key().length() + Long.BYTES * state.recent().size()
              > KeyCache.MAX_VARIABLE_BYTES) {
        cache.remove(key.id());
      } else {
        cache.put(key.id(), new StoredWatch(key.key(), key.version(), state, key.size(), null));
      }
    }
  }

  private StoredWatch after(Change change) {
    StoredWatch before = change.before;
    return new StoredWatch(
        before.key(),
        WindowId.nextSerial(transaction.now(), before.version()),
        change.state,
        change.newLast == null ? before.size() : change.newLast.data().length(),
        change.newLast);
  }

  private Change add(StoredWatch key) {
    return keys.computeIfAbsent(key.id(), id -> new Change(key));
  }

  private Change change(WatchKey key) {
    return requireNonNull(keys.get(key.id()));
  }
}
