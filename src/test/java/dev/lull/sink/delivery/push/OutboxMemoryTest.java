package dev.lull.sink.delivery.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.MemoryBudget;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OutboxMemoryTest {

  private static final long MB = 1 << 20;

  @Test
  void smallReadsGoOnInAFullBudgetAndAreCountedAndBounded() {
    MemoryBudget budget = new MemoryBudget(10 * MB);
    OutboxMemory memory = new OutboxMemory(budget);
    long inHand = memory.reserveRead(0);
    memory.keep(inHand);
    budget.share().force(6 * MB);

    assertThat(memory.reserveRead(inHand)).isZero();
    for (int read = 1; read <= 8; read++) {
      inHand += memory.reserveSmallRead(inHand);
      assertThat(budget.used()).isEqualTo(10 * MB + read * 2L * OutboxMemory.SMALLEST_READ);
      memory.keep(inHand);
    }
    assertThat(memory.reserveSmallRead(inHand)).isZero();

    memory.keep(0);
    assertThat(budget.used()).isEqualTo(6 * MB);
  }

  @Test
  void aLargeEventGetsItsTurnThoughOthersAlwaysWait() {
    MemoryBudget budget = new MemoryBudget(10 * MB);
    OutboxMemory memory = new OutboxMemory(budget);
    MemoryBudget.Share earlier = budget.share();
    earlier.force(9 * MB);
    assertThat(memory.reserveFound(MB, MB)).isFalse();
    assertThat(memory.queueFor(MB)).isFalse();
    CompletableFuture<Void> later = budget.share().resize(9 * MB);

    earlier.close();

    assertThat(memory.queueFor(MB)).isTrue();
    assertThat(memory.reserveFound(MB, MB)).isTrue();
    memory.keep(MB);
    assertThat(budget.used()).isEqualTo(2 * MB);
    assertThat(later).isNotDone();
    memory.close();
    assertThat(later).isDone();
  }
}
