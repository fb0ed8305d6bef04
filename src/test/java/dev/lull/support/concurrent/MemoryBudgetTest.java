package dev.lull.support.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {

  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(64 * MB);

  @Test
  void oneOwnerStopsAtAQuarterAndOthersPassItsQueue() {
    List<MemoryReservation> flood =
        Stream.generate(() -> budget.reserve("flood", 2 * MB)).limit(100).toList();

    assertThat(flood).filteredOn(MemoryReservation::isGranted).hasSize(9);
    assertThat(budget.reserve("other", 2 * MB).isGranted()).isTrue();
  }

  @Test
  void whatCostsMoreThanTheBudgetRunsAloneAndOwnersAlternate() {
    MemoryReservation first = budget.reserve("a", 500 * MB);
    MemoryReservation second = budget.reserve("a", 500 * MB);
    MemoryReservation other = budget.reserve("b", 500 * MB);
    assertThat(granted(first, second, other)).containsExactly(true, false, false);

    first.close();
    assertThat(granted(second, other)).containsExactly(false, true);
    other.close();
    assertThat(second.isGranted()).isTrue();
  }

  @Test
  void ownerThatIsStuckDoesNotKeepTheLargestOut() {
    Stream.generate(() -> budget.reserve("stuck", 2 * MB)).limit(100).forEach(unused -> {});

    assertThat(budget.tryReserve("other", 500 * MB)).isPresent();
  }

  @Test
  void largeWaiterHoldsUpLargeOnesButNoSmallOnes() {
    MemoryReservation holder = budget.reserve("a", 30 * MB);
    MemoryReservation waiter = budget.reserve("b", 40 * MB);
    MemoryReservation behind = budget.reserve("c", 2 * MB);

    assertThat(granted(waiter, behind)).containsExactly(false, false);
    assertThat(budget.tryReserve("c", MB)).isPresent();
    holder.shrinkTo(20 * MB);
    assertThat(granted(waiter, behind)).containsExactly(true, true);
  }

  @Test
  void closingLeavesTheQueueAndGivesBackOnlyOnce() {
    MemoryReservation holder = budget.reserve("a", 30 * MB);
    MemoryReservation waiter = budget.reserve("b", 40 * MB);
    MemoryReservation behind = budget.reserve("c", 2 * MB);

    waiter.close();
    assertThat(granted(waiter, behind)).containsExactly(false, true);
    holder.shrinkTo(50 * MB);
    assertThat(budget.used()).isEqualTo(32 * MB);
    holder.close();
    holder.close();
    holder.shrinkTo(0);
    assertThat(budget.used()).isEqualTo(2 * MB);
  }

  private static Stream<Boolean> granted(MemoryReservation... reservations) {
    return Stream.of(reservations).map(MemoryReservation::isGranted);
  }
}
