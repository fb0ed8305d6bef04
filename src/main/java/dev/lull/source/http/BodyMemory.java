package dev.lull.source.http;

import static java.util.Objects.requireNonNull;

import dev.lull.concurrent.MemoryBudget;
import dev.lull.concurrent.Threads;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives requests their memory, from their first byte until they are answered. One that does not fit
 * waits, and the oldest goes first. If no other is about to finish, that one may also go over the
 * budget: otherwise bodies that have each arrived in part could wait for one another for ever.
 */
final class BodyMemory {

  /** Up to this size a request passes those that wait, if it fits. */
  private static final long SMALL = 256 << 10;

  private final MemoryBudget budget;
  private final Duration longestWait;
  private final Executor resuming = Threads.pool("resuming bodies", 1);
  private final Queue<Share> waiting =
      new PriorityQueue<>(Comparator.comparingLong(share -> share.arrival));
  private volatile boolean contended;
  private boolean overBudget;

  /** Large requests that have arrived whole, and so will free their memory unaided. */
  private final Set<Share> finishing = new HashSet<>();

  BodyMemory(MemoryBudget budget, Duration longestWait) {
    this.budget = budget;
    this.longestWait = longestWait;
  }

  /** What one request holds. One thread at a time uses it. */
  final class Share {
    private final long arrival = System.nanoTime();
    private final MemoryBudget.Share part = budget.share();
    private long held;
    private long wanted;
    private volatile boolean unlimited;
    private @Nullable CompletableFuture<Boolean> turn;

    /** Holds at least this much from now on, if there is room. */
    boolean tryHold(long bytes) {
      return bytes <= held || ((unlimited || bytes <= SMALL || !contended) && reserve(bytes));
    }

    /** Completes with true once it holds this much, or with false if it has waited too long. */
    CompletableFuture<Boolean> await(long bytes) {
      CompletableFuture<Boolean> next = new CompletableFuture<>();
      synchronized (BodyMemory.this) {
        finishing.remove(this);
        wanted = bytes;
        turn = next;
        waiting.add(this);
        contended = true;
        admit();
      }
      return next.completeOnTimeout(false, longestWait.toMillis(), TimeUnit.MILLISECONDS)
          .whenCompleteAsync((granted, failure) -> leaveQueue(), resuming);
    }

    /** Notes that its body is all there. */
    void arrived() {
      if (held > SMALL) {
        synchronized (BodyMemory.this) {
          finishing.add(this);
        }
      }
    }

    void release() {
      boolean large = held > SMALL;
      part.force(0);
      held = 0;
      if (contended || unlimited || large) {
        synchronized (BodyMemory.this) {
          finishing.remove(this);
          if (unlimited) {
            unlimited = false;
            overBudget = false;
          }
          admit();
        }
      }
    }

    private boolean reserve(long bytes) {
      if (unlimited) {
        part.force(bytes);
      } else if (!part.tryResize(bytes)) {
        return false;
      }
      held = bytes;
      return true;
    }

    private void leaveQueue() {
      synchronized (BodyMemory.this) {
        waiting.remove(this);
        admit();
      }
    }
  }

  private void admit() {
    for (Share oldest = waiting.peek(); oldest != null; oldest = waiting.peek()) {
      if (!oldest.reserve(oldest.wanted)) {
        if (overBudget || !finishing.isEmpty()) {
          break;
        }
        overBudget = true;
        oldest.unlimited = true;
        oldest.reserve(oldest.wanted);
      }
      requireNonNull(waiting.remove().turn).complete(true);
    }
    contended = !waiting.isEmpty();
  }
}
