package dev.lull.engine.promote;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.WriteRunner;
import dev.lull.rules.coalesce.Windows;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The transaction that closes windows at their deadlines. */
final class WindowCloser {

  private final WriteRunner runner;
  private final DeadlineScanner scanner;

  WindowCloser(WriteRunner runner, DeadlineScanner scanner) {
    this.runner = runner;
    this.scanner = scanner;
  }

  /** Claims what closing a window needs. Returns false if another transaction is working on it. */
  static boolean claim(Claims.Claim claim, StoredKey key) {
    List<Object> needs =
        key.isLarge()
            ? List.of(key.key().id(), Claims.Limited.LARGE_WINDOW)
            : List.of(key.key().id());
    if (!claim.tryAdd(needs)) {
      return false;
    }
    // With this claim, the entity's deletion waits for the window to close instead of conflicting.
    claim.tryAdd(key.entity().stream().toList());
    return true;
  }

  /** Closes those of the windows that are still due. They were scanned in this cache epoch. */
  void close(List<StoredKey> scanned, long epoch) {
    Instant nextDeadline =
        runner.run(
            (transaction, changes) ->
                closeDue(current(scanned, epoch, transaction), transaction.now(), changes));
    scanner.expect(nextDeadline);
  }

  private static List<StoredKey> current(
      List<StoredKey> scanned, long epoch, WriteTransaction transaction) {
    Catalog catalog = transaction.catalog();
    return transaction.mayPredict() && catalog.epoch() == epoch
        ? scanned.stream().map(catalog.keys()::newerOf).toList()
        : new WindowReader(transaction)
            .ofKeys(scanned.stream().map(key -> key.key().id()).toList());
  }

  /**
   * Returns the earliest deadline of the windows that stay open, because an event has extended them
   * since the scan or because they must wait.
   */
  private static Instant closeDue(List<StoredKey> keys, Instant now, WindowChanges changes) {
    Windows windows = new Windows(changes);
    Instant next = Instant.MAX;
    for (StoredKey key : keys) {
      Instant deadline = key.window().flushAt();
      if (deadline.isAfter(now)) {
        next = Times.earlier(next, deadline);
      } else {
        changes.releases().counts().promoted(Duration.between(deadline, now));
        StoredKey closing = changes.add(key);
        windows.expire(closing.key(), now);
        next = Times.earlier(next, requireNonNullElse(closing.flushAt(), Instant.MAX));
      }
    }
    return next;
  }
}
