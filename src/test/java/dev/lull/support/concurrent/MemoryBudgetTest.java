package dev.lull.support.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {

  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(10 * MB);

  @Test
  void largeSharesGetRoomInTheOrderOfAskingHoweverLargeTheyAre() {
    MemoryBudget.Share first = budget.share();
    MemoryBudget.Share huge = budget.share();
    budget.standingShare().force(MB);
    first.force(6 * MB);
    CompletableFuture<Void> hugeFits = huge.resize(50 * MB);
    CompletableFuture<Void> laterFits = budget.share().resize(MB);
    assertThat(List.of(hugeFits, laterFits)).noneMatch(CompletableFuture::isDone);

    first.close();
    assertThat(hugeFits).isDone();
    assertThat(laterFits).isNotDone();

    huge.close();
    assertThat(laterFits).isDone();
    assertThat(budget.used()).isEqualTo(2 * MB);
  }

  @Test
  void smallSharesHaveABoundedReserveBesideLargeOnes() {
    budget.share().force(50 * MB);

    assertThat(IntStream.range(0, 100).filter(n -> budget.share().tryResize(MB / 4)).count())
        .isEqualTo(10);
  }

  @Test
  void sharesOfOneSizeLeaveRoomForSmallerOnes() {
    budget.share().force(50 * MB);
    for (long size : new long[] {256 << 10, 32 << 10, 2 << 10}) {
      assertThat(IntStream.range(0, 1000).filter(n -> budget.share().tryResize(size)).count())
          .isBetween(10L, 999L);
    }
  }

  @Test
  void oneThatGaveUpHoldsBackNobody() {
    budget.share().force(6 * MB);
    MemoryBudget.Share impatient = budget.share();
    assertThat(impatient.resize(8 * MB)).isNotDone();
    CompletableFuture<Void> next = budget.share().resize(MB);

    impatient.close();

    assertThat(next).isDone();
  }
}
