package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Arrival;
import dev.lull.coalesce.Coalescer;
import dev.lull.coalesce.Edge;
import dev.lull.coalesce.KeyState;
import dev.lull.coalesce.Outcome;
import dev.lull.coalesce.Window;
import dev.lull.event.Event;
import dev.lull.history.EventLog;
import dev.lull.metrics.RuleCounts;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The work of one turn: loads keys, puts them through the rules, and writes the result back. */
final class WindowChanges {

  /** How much is released by one statement, and so is in memory for it. */
  private static final int RELEASE_CHARS = 4 << 20;

  private static final int SAVE_ROWS = 10_000;

  private final Turn turn;
  private final Catalog catalog;
  private final KeyCache cache;
  private final WindowReader reader;
  private final WindowWriter writer;
  private final Map<UUID, StoredKey> slots = new LinkedHashMap<>();
  private final List<Output> outputs = new ArrayList<>();
  private final RuleCounts counts = new RuleCounts();

  private sealed interface Output {
    int size();
  }

  private record Passed(String source, Event event) implements Output {
    @Override
    public int size() {
      return event.size();
    }
  }

  /** {@code stored} says that the window closed, and has rows to be removed. */
  private record Crossed(StoredKey slot, Edge edge, boolean stored) implements Output {
    @Override
    public int size() {
      return edge.window().size();
    }
  }

  WindowChanges(Turn turn, Catalog catalog, KeyCache cache) {
    this.turn = turn;
    this.catalog = catalog;
    this.cache = cache;
    this.reader = new WindowReader(turn, catalog);
    this.writer = new WindowWriter(turn, catalog);
  }

  RuleCounts counts() {
    return counts;
  }

  /** The windows to look at now, in order, and then the first that can wait. Call it first. */
  List<StoredKey> waking(Instant from, int limit) {
    return reader.waking(from, limit);
  }

  void expire(StoredKey slot) {
    slots.put(slot.id, slot);
    counts.promoted(Duration.between(slot.window().flushAt(), turn.now()));
    close(slot, Coalescer.expire(slot.state));
  }

  /** For a window that woke early. */
  void postpone(StoredKey slot) {
    slots.put(slot.id, slot);
    slot.wakeAt = slot.window().flushAt();
  }

  /** Closes windows by hand, and returns how many were still open. */
  int close(Collection<UUID> ids, BiFunction<KeyState, Instant, Coalescer.Closed> how) {
    List<StoredKey> open = new ArrayList<>(reader.open(Set.copyOf(ids)));
    open.sort(Comparator.comparing(slot -> slot.window().flushAt()));
    for (StoredKey slot : open) {
      slots.put(slot.id, slot);
      close(slot, how.apply(slot.state, turn.now()));
    }
    return open.size();
  }

  /** Reads the keys that {@link #accept} will need. */
  void load(List<Arrival> arrivals) {
    Map<UUID, StoredKey> unknown = new HashMap<>();
    for (Arrival arrival : arrivals) {
      StoredKey slot = slots.computeIfAbsent(arrival.keyId(), cache::get);
      if (slot == null) {
        slot =
            new StoredKey(
                arrival.keyId(), arrival.rule().source(), arrival.ruleName(), arrival.key());
        slot.remembers = arrival.rule().policy().remembers();
        unknown.put(slot.id, slot);
        slots.put(slot.id, slot);
      }
    }
    for (StoredKey open : reader.open(unknown.keySet())) {
      slots.put(open.id, open);
      unknown.remove(open.id);
    }
    unknown.values().removeIf(slot -> !slot.remembers);
    reader.recall(unknown);
  }

  Outcome accept(Arrival arrival, Instant now) {
    StoredKey slot = requireNonNull(slots.get(arrival.keyId()));
    Coalescer.Step step = Coalescer.accept(slot.state, arrival, now);
    slot.state = step.state();
    slot.remembers |= arrival.rule().policy().remembers();
    if (step.displaced() != null) {
      cross(slot, step.displaced());
    }
    step.edges().forEach(edge -> cross(slot, edge));
    return step.outcome();
  }

  void pass(String source, Event event) {
    outputs.add(new Passed(source, event));
  }

  /** Writes everything, and returns the earliest time at which one of these windows wakes. */
  Instant save() {
    for (List<Output> rest = outputs; !rest.isEmpty(); ) {
      List<Output> chunk = fitting(rest, Output::size);
      release(chunk);
      rest = outputs.subList(outputs.size() - rest.size() + chunk.size(), outputs.size());
    }
    List<StoredKey> all = List.copyOf(slots.values());
    for (int start = 0; start < all.size(); start += SAVE_ROWS) {
      writer.save(all.subList(start, Math.min(all.size(), start + SAVE_ROWS)));
    }
    Instant earliest = Instant.MAX;
    for (StoredKey slot : slots.values()) {
      cache.put(slot);
      earliest = slot.wakeAt == null ? earliest : Times.earlier(earliest, slot.wakeAt);
    }
    return earliest;
  }

  private void close(StoredKey slot, Coalescer.Closed closed) {
    slot.state = closed.state();
    cross(slot, closed.edge());
  }

  private void cross(StoredKey slot, Edge edge) {
    boolean stored = edge.closing() && slot.isStored();
    if (stored) {
      slot.wakeAt = null;
    }
    if (stored || edge.releases()) {
      outputs.add(new Crossed(slot, edge, stored));
    }
  }

  private void release(List<Output> chunk) {
    Map<StoredKey, Window> closed = new LinkedHashMap<>();
    for (Output output : chunk) {
      if (output instanceof Crossed crossed && crossed.stored) {
        closed.put(crossed.slot, crossed.edge.window());
      }
    }
    Map<UUID, WindowWriter.Stored> rows = writer.remove(closed);
    List<EventLog.Release> releases = new ArrayList<>(chunk.size());
    for (Output output : chunk) {
      if (output instanceof Passed passed) {
        releases.add(new EventLog.Release(passed.source, passed.event.entityId(), passed.event));
        counts.released(passed.source, "", null);
      } else if (output instanceof Crossed crossed && crossed.edge.releases()) {
        releases.add(
            release(crossed.slot, crossed.edge, crossed.stored ? rows.get(crossed.slot.id) : null));
      }
    }
    EventLog.append(turn.sql(), turn.now(), name -> catalog.sourceId(turn.sql(), name), releases);
  }

  private EventLog.Release release(
      StoredKey slot, Edge edge, WindowWriter.@Nullable Stored stored) {
    Window window = edge.window();
    Event event =
        (stored == null ? edge : edge.with(window.contents().after(stored.held(), stored.parts())))
            .event();
    counts.released(
        slot.source,
        slot.rule,
        edge.closing() ? Duration.between(window.heldSince(), turn.now()) : null);
    return new EventLog.Release(
        slot.source, window.policy().key() == null ? event.entityId() : slot.key, event);
  }

  /** As many from the start of a list as one statement releases: at least one, if there is one. */
  static <T> List<T> fitting(List<T> items, ToIntFunction<T> sizeOf) {
    int count = 0;
    for (long chars = 0; count < items.size() && chars < RELEASE_CHARS; count++) {
      chars += sizeOf.applyAsInt(items.get(count));
    }
    return items.subList(0, count);
  }
}
