package dev.lull.engine.promote;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.window.Scheduled;
import dev.lull.engine.window.StoredKey;
import dev.lull.engine.write.Claims;
import dev.lull.engine.write.FailingWindows;
import dev.lull.engine.write.WriteFailures;
import dev.lull.support.concurrent.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Closes, one at a time and on a thread of its own, the windows that would hold up others: large
 * ones, and those that have failed to close. The {@link Promoter} hands them over when they are
 * due, and leaves them out of its scans for as long as they are here.
 */
final class SoloPromoter {

  private static final Duration WHILE_CLAIMED = Duration.ofMillis(5);
  private static final Duration WHILE_BACKING_OFF = Duration.ofMillis(50);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(5);

  private final Node node;
  private final Claims claims;
  private final DeadlineScanner scanner;
  private final WindowCloser closer;
  private final FailingWindows failing;
  private final Runnable wake;
  private final Map<UUID, Waiting> byKey = new LinkedHashMap<>();

  private record Waiting(Scheduled key, long epoch, Instant since, Duration backoff) {
    boolean isReady(Instant now) {
      return now.isBefore(since) || !now.isBefore(since.plus(backoff));
    }

    Waiting failedAt(Instant now) {
      Duration doubled = backoff.isZero() ? FIRST_BACKOFF : backoff.multipliedBy(2);
      return new Waiting(key, epoch, now, Collections.min(List.of(doubled, LONGEST_BACKOFF)));
    }
  }

  SoloPromoter(
      Node node,
      Claims claims,
      DeadlineScanner scanner,
      WindowCloser closer,
      FailingWindows failing,
      Runnable wake) {
    this.node = node;
    this.claims = claims;
    this.scanner = scanner;
    this.closer = closer;
    this.failing = failing;
    this.wake = wake;
  }

  void add(Scheduled key, long epoch) {
    put(new Waiting(key, epoch, node.now(), Duration.ZERO));
    wake.run();
  }

  synchronized List<UUID> keyIds() {
    return List.copyOf(byKey.keySet());
  }

  /** Tries one window, and returns how long there is nothing to do. */
  Duration runOnce() {
    Optional<Waiting> next = firstReady(node.now());
    if (next.isEmpty()) {
      return keyIds().isEmpty() ? Loop.UNTIL_WOKEN : WHILE_BACKING_OFF;
    }
    try (Claims.Claim claim = claims.open()) {
      if (!WindowCloser.claim(claim, next.get().key)) {
        return WHILE_CLAIMED;
      }
      close(next.get());
    }
    return Duration.ZERO;
  }

  private void close(Waiting waiting) {

    try {
      closer.close(List.of(waiting.key), waiting.epoch);
    } catch (RuntimeException | VirtualMachineError failure) {
      put(waiting.failedAt(node.now()));
      if (!WriteFailures.canBlameWindow(failure)) {
        throw failure;
      }
      // A watched key has no quarantine, so it stays here until it works.
      if (!(waiting.key instanceof StoredKey window)) {
        throw failure;
      }
      if (failing.blame(window.windowId(), failure)) {
        return;
      }
    }
    if (waiting.key instanceof StoredKey window) {
      failing.forget(window.windowId());
    }
    remove(waiting);
    // Scans have left this key out, and it may have an open window by now.
    scanner.expect(Instant.EPOCH);
  }

  private synchronized Optional<Waiting> firstReady(Instant now) {
    return byKey.values().stream().filter(waiting -> waiting.isReady(now)).findFirst();
  }

  private synchronized void put(Waiting waiting) {
    byKey.put(waiting.key.id(), waiting);
  }

  private synchronized void remove(Waiting waiting) {
    byKey.remove(waiting.key.id());
  }
}
