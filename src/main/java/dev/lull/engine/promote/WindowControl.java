package dev.lull.engine.promote;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.SetAside;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.Turns;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.Windows;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Database;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator does to windows, open or quarantined. */
public final class WindowControl {

  private static final Logger log = LoggerFactory.getLogger(WindowControl.class);

  private final Database database;
  private final Node node;
  private final RulesInForce rules;
  private final Turns turns;

  public WindowControl(Database database, Node node, RulesInForce rules, Turns turns) {
    this.database = database;
    this.node = node;
    this.rules = rules;
    this.turns = turns;
  }

  /** Closes windows now, by their own ids, and returns how many of them were open. */
  public int flush(Collection<UUID> windows) {
    return close(windows, Windows::flush);
  }

  /** Discards windows with their events, and returns how many of them were open. */
  public int cancel(Collection<UUID> windows) {
    int cancelled = close(windows, Windows::cancel);
    log.info("Cancelled {} open windows by hand", cancelled);
    return cancelled;
  }

  /** What an open window would release if it closed now. */
  public Optional<Event> preview(UUID window) {
    return new WindowReader(rules.catalog())
        .preview(WriteTransaction.optimistic(database::send, rules.catalog(), node, false), window);
  }

  /** Releases quarantined windows after all, and returns how many. Those that fail again stay. */
  public int retryQuarantined(Collection<UUID> windows) {
    int released = 0;
    for (UUID window : windows) {
      try {
        released +=
            locked((turn, changes) -> SetAside.retry(turn, changes.releases(), window)) ? 1 : 0;
      } catch (RuntimeException | OutOfMemoryError failure) {
        if (!Turns.mayRunAgain(failure)) {
          throw failure;
        }
        log.warn("Window {} still cannot be closed", window);
      }
    }
    return released;
  }

  public int discardQuarantined(Collection<UUID> windows) {
    int discarded =
        locked(
            (turn, changes) ->
                (int)
                    Set.copyOf(windows).stream()
                        .filter(window -> SetAside.discard(turn, window))
                        .count());
    log.info("Discarded {} quarantined windows by hand", discarded);
    return discarded;
  }

  private interface Closing {
    void close(Windows windows, WindowKey key, Instant now);
  }

  private int close(Collection<UUID> ids, Closing closing) {
    Turns.Work<Integer> work =
        (turn, changes) -> {
          StatementBatch reads = new StatementBatch();
          Supplier<List<StoredKey>> found = new WindowReader(turn.catalog()).open(reads, ids);
          turn.read(reads);
          List<StoredKey> open = new ArrayList<>(found.get());
          open.sort(Comparator.comparing(key -> key.window().flushAt()));
          Windows windows = new Windows(changes);
          open.forEach(key -> closing.close(windows, changes.add(key).key(), turn.now()));
          return open.size();
        };
    return turns.guarded(() -> turns.run(work));
  }

  private <T> T locked(Turns.Work<T> work) {
    return turns.guarded(() -> turns.runLocked(work));
  }
}
