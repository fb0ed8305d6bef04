package dev.lull.source.fetch;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import org.jspecify.annotations.Nullable;

/** The one memory reservation that a source's step may hold. */
final class StepMemory {

  private final MemoryBudget budget;
  private final String owner;
  private @Nullable MemoryReservation held;

  StepMemory(MemoryBudget budget, String source) {
    this.budget = budget;
    this.owner = "source " + source;
  }

  /** Gives the former reservation back first, since waiting while holding one could deadlock. */
  MemoryReservation reserve(long size, long events) {
    release();
    try {
      held = budget.awaitReservation(owner, MemoryBudget.cost(size, events));
      return held;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw FetchException.stopped();
    }
  }

  void release() {
    if (held != null) {
      held.close();
      held = null;
    }
  }

  <T> Inbox<T> newInbox() {
    return new Inbox<>(budget, owner);
  }
}
