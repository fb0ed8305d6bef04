package dev.lull.engine.promote;

import static dev.lull.engine.window.WritePlan.LockMode.SHARED;

import dev.lull.engine.audit.Act;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Quarantine;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.RulesInForce;
import dev.lull.engine.write.WriteFailures;
import dev.lull.engine.write.WriteRunner;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.coalesce.Windows;
import dev.lull.support.database.Database;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator does to windows, open or quarantined. */
public final class WindowControl {

  private static final Logger log = LoggerFactory.getLogger(WindowControl.class);

  private final Database database;
  private final Node node;
  private final RulesInForce rules;
  private final WriteRunner runner;
  private final Act act;

  public WindowControl(Database database, Node node, RulesInForce rules, WriteRunner runner) {
    this(database, node, rules, runner, Act.NONE);
  }

  private WindowControl(
      Database database, Node node, RulesInForce rules, WriteRunner runner, Act act) {
    this.act = act;
    this.database = database;
    this.node = node;
    this.rules = rules;
    this.runner = runner;
  }

  /** A control that records each of its changes as part of this act. */
  public WindowControl recording(Act asked) {
    return new WindowControl(database, node, rules, runner, asked);
  }

  /** Closes windows now, by window id, and returns how many of them were open. */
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
  public Optional<WindowReader.Preview> preview(UUID window) {
    return new WindowReader(
            WriteTransaction.optimistic(
                database, WriteTransaction.Mode.READ, rules.catalog(), node))
        .preview(window);
  }

  /** Releases quarantined windows after all, and returns how many. Those that fail again stay. */
  public int retryQuarantined(Collection<UUID> windows) {
    int released = 0;
    for (UUID window : windows) {
      try {
        released +=
            runner.runLocked(
                (transaction, changes) ->
                    recorded(
                        transaction,
                        Quarantine.retry(transaction, changes.releases(), window) ? 1 : 0));
      } catch (RuntimeException | OutOfMemoryError failure) {
        if (!WriteFailures.canRunAgain(failure)) {
          throw failure;
        }
        log.warn("Window {} still cannot be closed", window);
      }
    }
    return released;
  }

  public int discardQuarantined(Collection<UUID> windows) {
    int discarded =
        runner.runLocked(
            (transaction, changes) ->
                recorded(
                    transaction,
                    (int)
                        Set.copyOf(windows).stream()
                            .filter(window -> Quarantine.discard(transaction, window))
                            .count()));
    log.info("Discarded {} quarantined windows by hand", discarded);
    return discarded;
  }

  private int recorded(WriteTransaction transaction, int count) {
    transaction.plan().add(SHARED, act.statements(count));
    return count;
  }

  private interface Closing {
    void close(Windows windows, WindowKey key, Instant now);
  }

  private int close(Collection<UUID> ids, Closing closing) {
    return runner.run(
        (transaction, changes) -> {
          List<StoredKey> open = new WindowReader(transaction).ofWindows(ids);
          Windows windows = new Windows(changes);
          open.forEach(key -> closing.close(windows, changes.add(key).key(), transaction.now()));
          return recorded(transaction, open.size());
        });
  }
}
