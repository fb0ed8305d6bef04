package dev.lull.source.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.MemoryBudget;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BodyMemoryTest {

  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(10 * MB);

  @Test
  void bodiesThatHaveEachArrivedInPartGoOnInTurn() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    List<BodyMemory.Share> shares = Stream.generate(() -> memory.new Share()).limit(3).toList();
    assertThat(shares)
        .allMatch(share -> share.tryHold(3 * MB))
        .noneMatch(share -> share.tryHold(25 * MB));

    List<CompletableFuture<Boolean>> turns =
        shares.stream().map(share -> share.await(25 * MB)).toList();

    for (int i = 0; i < 3; i++) {
      assertThat(turns.get(i).join()).isTrue();
      assertThat(shares.get(i).tryHold(50 * MB)).isTrue();
      assertThat(turns.subList(i + 1, 3)).noneMatch(CompletableFuture::isDone);
      shares.get(i).release();
    }
    assertThat(budget.used()).isZero();
  }

  @Test
  void onlyASmallBodyPassesOneThatWaits() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    budget.share().force(5 * MB);
    assertThat(memory.new Share().await(25 * MB).join()).isTrue();
    CompletableFuture<Boolean> turn = memory.new Share().await(25 * MB);

    assertThat(memory.new Share().tryHold(MB)).isFalse();
    assertThat(memory.new Share().tryHold(1000)).isTrue();
    assertThat(turn).isNotDone();
  }

  @Test
  void oneThatWaitsTooLongIsToldSoAndHoldsUpNobody() {
    BodyMemory memory = memory(Duration.ofMillis(20));
    budget.share().force(5 * MB);
    BodyMemory.Share first = memory.new Share();
    assertThat(first.await(25 * MB).join()).isTrue();

    assertThat(memory.new Share().await(25 * MB).join()).isFalse();
    first.release();
    assertThat(memory.new Share().await(25 * MB).join()).isTrue();
  }

  @Test
  void oneGoesOverTheBudgetOnlyOnceThoseThatAreBeingDecodedAreDone() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    BodyMemory.Share arriving = memory.new Share();
    BodyMemory.Share decoded = memory.new Share();
    assertThat(arriving.tryHold(MB) && decoded.tryHold(8 * MB)).isTrue();
    assertThat(arriving.await(3 * MB).join()).isTrue();
    decoded.arrived();

    assertThat(arriving.tryHold(25 * MB)).isFalse();
    CompletableFuture<Boolean> turn = arriving.await(25 * MB);
    assertThat(budget.used()).isEqualTo(11 * MB);
    decoded.release();
    assertThat(turn.join()).isTrue();
  }

  @Test
  void theOneOverTheBudgetPassesAnOlderOneThatWaitsForIt() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    BodyMemory.Share older = memory.new Share();
    BodyMemory.Share over = memory.new Share();
    assertThat(older.tryHold(MB) && over.await(12 * MB).join()).isTrue();
    CompletableFuture<Boolean> olderTurn = older.await(2 * MB);

    assertThat(over.await(25 * MB).join()).isTrue();
    assertThat(olderTurn).isNotDone();
    over.release();
    assertThat(olderTurn.join()).isTrue();
  }

  @Test
  void aBodyThatTheHeapCannotHoldBesideASinkShutsSinksOutAndWaits() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    MemoryBudget.Share sink = budget.share();
    sink.force(9 * MB);
    BodyMemory.Share body = memory.new Share();
    CompletableFuture<Boolean> turn = body.await(25 * MB);

    assertThat(budget.used()).isEqualTo(34 * MB);
    assertThat(turn).isNotDone();
    sink.close();
    assertThat(turn.join()).isTrue();
    body.release();
    assertThat(budget.used()).isZero();
  }

  @Test
  void aSlowBodyOverTheBudgetIsDroppedForOneThatIsNotSlowAndForNoOther() {
    BodyMemory memory = new BodyMemory(budget, Duration.ofMillis(200), Duration.ZERO);
    BodyMemory.Share first = memory.new Share();
    BodyMemory.Share over = memory.new Share();
    over.whenTooSlow(over::release);
    assertThat(first.tryHold(8 * MB) && over.await(8 * MB).join()).isTrue();
    assertThat(first.await(9 * MB).join()).isFalse();

    BodyMemory.Share whole = memory.new Share();
    whole.arrived();
    assertThat(
            Stream.generate(() -> whole.await(25 * MB).join())
                .limit(50)
                .anyMatch(granted -> granted))
        .isTrue();
    assertThat(budget.used()).isEqualTo(33 * MB);
  }

  @Test
  void oneThatFitsTheBudgetAgainHoldsUpNobody() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    MemoryBudget.Share sink = budget.share();
    sink.force(5 * MB);
    assertThat(memory.new Share().await(8 * MB).join()).isTrue();
    sink.close();

    assertThat(memory.new Share().await(25 * MB).join()).isTrue();
  }

  @Test
  void aSmallRequestThatHadToWaitDoesNotWaitForTheLargeOnesBeforeIt() {
    BodyMemory memory = memory(Duration.ofMinutes(1));
    BodyMemory.Share first = memory.new Share();
    assertThat(first.tryHold(budget.limit())).isTrue();
    first.arrived();
    budget.standingShare().force(budget.limit());
    BodyMemory.Share second = memory.new Share();
    second.arrived();
    CompletableFuture<Boolean> large = second.await(budget.limit());
    CompletableFuture<Boolean> later = memory.new Share().await(budget.limit());
    CompletableFuture<Boolean> small = memory.new Share().await(2000);

    first.release();

    assertThat(List.of(small, large))
        .allSatisfy(
            turn -> assertThat(turn).succeedsWithin(Duration.ofSeconds(10)).isEqualTo(true));
    assertThat(later).isNotDone();
  }

  private BodyMemory memory(Duration longestWait) {
    return new BodyMemory(budget, longestWait, Duration.ofMinutes(1));
  }
}
