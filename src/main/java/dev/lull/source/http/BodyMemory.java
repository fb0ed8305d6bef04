package dev.lull.source.http;

import static java.util.Objects.requireNonNull;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Threads;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gives requests their memory, from their first byte until they are answered. One that does not fit
 * waits, and the oldest goes first. If no other is about to finish, that one may also go over the
 * budget: otherwise bodies that have each arrived in part could wait for one another for ever.
 *
 * <p>All then wait for that one's sender. So if it is slow and another sender is not, it is
 * dropped.
 */
final class BodyMemory {

  /** Up to this size a request passes those that wait, as soon as it fits. */
  static final long SMALL = 256 << 10;

  /** How many times the budget one request and the sinks may take together. */
  private static final long MOST_BUDGETS = 3;

  /** Nobody tells the requests when a sink lets go, or when a sender has become slow. */
  private static final long LOOK_AGAIN_MILLIS = 50;

  private final MemoryBudget budget;
  private final Duration longestWait;
  private final Duration slowAfter;
  private final Executor resuming = Threads.pool("resuming bodies", 1);
  private final AtomicLong heldByRequests = new AtomicLong();
  private final Queue<Share> waiting =
      new PriorityQueue<>(Comparator.comparingLong(share -> share.place));

  /** Those of them that want little, the least first. */
  private final Queue<Share> waitingSmall =
      new PriorityQueue<>(Comparator.comparingLong(share -> share.wanted));

  private volatile boolean contended;
  private boolean lookingAgain;
  private volatile @Nullable Share overBudget;

  /** Large requests that have arrived whole, and so will free their memory unaided. */
  private final Set<Share> finishing = new HashSet<>();

  /** A body is slow once it has taken {@code slowAfter} to send, not counting its waits here. */
  BodyMemory(MemoryBudget budget, Duration longestWait, Duration slowAfter) {
    this.slowAfter = slowAfter;
    this.budget = budget;
    this.longestWait = longestWait;
  }

  /** What one request holds. One thread at a time uses it. */
  final class Share {
    private final MemoryBudget.Share part = budget.share();
    private final long place = System.nanoTime();
    private long held;
    private long wanted;
    private volatile boolean arrived;
    private @Nullable CompletableFuture<Boolean> turn;
    private long askedAt;
    private long nanosWaited;
    private Runnable drop = () -> {};

    /** Says how to drop a body that is still arriving. That runs on another thread. */
    void whenTooSlow(Runnable dropBody) {
      drop = dropBody;
    }

    /** Holds at least this much from now on, if there is room. */
    boolean tryHold(long bytes) {
      if (bytes <= held) {
        return true;
      }
      if (bytes <= SMALL) {
        return reserve(bytes);
      }
      synchronized (BodyMemory.this) {
        boolean granted = equals(overBudget) ? overdraw(bytes) : !contended && reserve(bytes);
        noteProgress();
        return granted;
      }
    }

    /** Completes with true once it holds this much, or with false if it has waited too long. */
    CompletableFuture<Boolean> await(long bytes) {
      CompletableFuture<Boolean> next = new CompletableFuture<>();
      synchronized (BodyMemory.this) {
        finishing.remove(this);
        wanted = bytes;
        askedAt = System.nanoTime();
        turn = next;
        waiting.add(this);
        if (bytes <= SMALL) {
          waitingSmall.add(this);
        }
        admit();
      }
      return next.completeOnTimeout(false, longestWait.toMillis(), TimeUnit.MILLISECONDS)
          .whenCompleteAsync((granted, failure) -> leaveQueue(), resuming);
    }

    /** Notes that its body is all there. */
    void arrived() {
      arrived = true;
      if (held > SMALL) {
        synchronized (BodyMemory.this) {
          noteProgress();
        }
      }
    }

    void release() {
      boolean large = held > SMALL;
      part.force(0);
      set(0);
      if (contended || large || equals(overBudget)) {
        synchronized (BodyMemory.this) {
          finishing.remove(this);
          if (equals(overBudget)) {
            overBudget = null;
          }
          admit();
        }
      }
    }

    private boolean reserve(long bytes) {
      boolean fits = part.tryResize(bytes);
      if (fits) {
        set(bytes);
      }
      return fits;
    }

    /** Takes memory that the budget does not have, once the heap has it. */
    private boolean overdraw(long bytes) {
      if (finishing.size() > (finishing.contains(this) ? 1 : 0)) {
        return false;
      }
      overBudget = this;
      // At once, so that sinks take no more while it waits for what they have.
      part.force(bytes);
      long ofOthers = budget.used() - (heldByRequests.get() - held) - bytes;
      if (ofOthers > budget.limit() / 2 && ofOthers + bytes > MOST_BUDGETS * budget.limit()) {
        lookAgainSoon();
        return false;
      }
      set(bytes);
      return true;
    }

    private void set(long bytes) {
      heldByRequests.addAndGet(bytes - held);
      held = bytes;
    }

    private void noteProgress() {
      if (arrived && held > SMALL) {
        finishing.add(this);
      }
    }

    private boolean wasSlowAt(long nanoTime) {
      return !arrived && nanoTime - place - nanosWaited >= slowAfter.toNanos();
    }

    private void grant() {
      dequeue();
      noteProgress();
      requireNonNull(turn).complete(true);
    }

    private void dequeue() {
      waiting.remove(this);
      waitingSmall.remove(this);
    }

    private void leaveQueue() {
      synchronized (BodyMemory.this) {
        nanosWaited += System.nanoTime() - askedAt;
        dequeue();
        admit();
      }
    }
  }

  private void admit() {
    if (overBudget != null && budget.used() <= budget.limit()) {
      overBudget = null;
    }
    for (Share small = waitingSmall.peek();
        small != null && small.reserve(small.wanted);
        small = waitingSmall.peek()) {
      small.grant();
    }
    for (Share next = next(); next != null; next = next()) {
      boolean granted =
          (!next.equals(overBudget) && next.reserve(next.wanted))
              || ((overBudget == null || next.equals(overBudget)) && next.overdraw(next.wanted));
      if (!granted) {
        break;
      }
      next.grant();
    }
    contended = !waiting.isEmpty();
    Share over = overBudget;
    if (contended && over != null && !over.arrived) {
      lookAgainSoon();
    }
  }

  /** All wait for the one that is over the budget, so it never waits for them. */
  private @Nullable Share next() {
    Share first = overBudget;
    return first != null && waiting.contains(first) ? first : waiting.peek();
  }

  private void lookAgainSoon() {
    if (!lookingAgain) {
      lookingAgain = true;
      CompletableFuture.delayedExecutor(LOOK_AGAIN_MILLIS, TimeUnit.MILLISECONDS, resuming)
          .execute(this::lookAgain);
    }
  }

  private void lookAgain() {
    Runnable drop = () -> {};
    synchronized (this) {
      lookingAgain = false;
      admit();
      Share over = overBudget;
      // Slow senders do not drop one another, or none of them would ever get through.
      if (over != null
          && !waiting.contains(over)
          && over.wasSlowAt(System.nanoTime())
          && waiting.stream().anyMatch(other -> !other.wasSlowAt(other.askedAt))) {
        drop = over.drop;
      }
    }
    // Outside this lock, since a reader takes its own first.
    drop.run();
  }
}
