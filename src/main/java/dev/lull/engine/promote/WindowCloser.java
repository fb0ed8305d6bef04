package dev.lull.engine.promote;

import dev.lull.engine.window.Catalog;
import dev.lull.engine.window.Scheduled;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.window.StoredWatch;
import dev.lull.engine.window.WatchRows;
import dev.lull.engine.window.WindowChanges;
import dev.lull.engine.window.WindowReader;
import dev.lull.engine.window.WriteTransaction;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.WriteRunner;
import dev.lull.rules.coalesce.Windows;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The transaction that closes windows, and fires watches, at their deadlines. */
final class WindowCloser {

  private final WriteRunner runner;
  private final DeadlineScanner scanner;

  WindowCloser(WriteRunner runner, DeadlineScanner scanner) {
    this.runner = runner;
    this.scanner = scanner;
  }

  /** Claims what a row's deadline needs. Returns false if another transaction is working on it. */
  static boolean claim(Claims.Claim claim, Scheduled row) {
    if (!claim.tryAdd(
        row.isLarge() ? List.of(row.id(), Claims.Limited.LARGE_WINDOW) : List.of(row.id()))) {
      return false;
    }
    if (row instanceof StoredKey window) {
      // With this claim, the entity's deletion waits for the window instead of conflicting.
      claim.tryAdd(window.entity().stream().toList());
    }
    return true;
  }

  /** Deals with those of the rows that are still due. They were scanned in this cache epoch. */
  void close(List<Scheduled> scanned, long epoch) {
    Instant nextDeadline =
        runner.run(
            (transaction, changes) -> {
              Instant next = Instant.MAX;
              for (Scheduled row : current(scanned, epoch, transaction)) {
                next = Times.earlier(next, expireIfDue(row, transaction.now(), changes));
              }
              return next;
            });
    scanner.expect(nextDeadline);
  }

  private static List<Scheduled> current(
      List<Scheduled> scanned, long epoch, WriteTransaction transaction) {
    Catalog catalog = transaction.catalog();
    if (transaction.mayPredict() && catalog.epoch() == epoch) {
      return scanned.stream().map(row -> newest(row, catalog)).toList();
    }
    List<Scheduled> read = new ArrayList<>();
    read.addAll(new WindowReader(transaction).ofKeys(idsOf(scanned, StoredKey.class)));
    read.addAll(new WatchRows(transaction).ofKeys(idsOf(scanned, StoredWatch.class)));
    read.sort(Scheduled.BY_DEADLINE);
    return read;
  }

  /** A row as it was scanned, or as it is cached if this node has changed it since. */
  private static Scheduled newest(Scheduled row, Catalog catalog) {
    if (row instanceof StoredWatch scanned) {
      StoredWatch cached = catalog.watchedKeys().get(row.id());
      return cached != null && cached.version() > scanned.version() ? cached : scanned;
    }
    StoredKey cached = catalog.keys().get(row.id());
    return cached != null && cached.isNewerThan((StoredKey) row) ? cached : row;
  }

  private static List<UUID> idsOf(List<Scheduled> rows, Class<? extends Scheduled> kind) {
    return rows.stream().filter(kind::isInstance).map(Scheduled::id).toList();
  }

  /** Returns the row's next deadline. A window has one if it was extended or must go on waiting. */
  private static Instant expireIfDue(Scheduled row, Instant now, WindowChanges changes) {
    if (row.deadline().isAfter(now)) {
      return row.deadline();
    }
    changes.releases().counts().promoted(Duration.between(row.deadline(), now));
    if (row instanceof StoredWatch watched) {
      return changes.watches().expire(watched);
    }
    StoredKey window = changes.add((StoredKey) row);
    new Windows(changes).expire(window.key(), now);
    return window.deadline();
  }
}
