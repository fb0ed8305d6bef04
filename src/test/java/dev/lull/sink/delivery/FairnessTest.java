package dev.lull.sink.delivery;

import static dev.lull.sink.delivery.DeliveryTimeline.names;
import static dev.lull.sink.delivery.DeliveryTimeline.number;
import static dev.lull.sink.delivery.DeliveryTimeline.sql;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.support.concurrent.MemoryBudget;
import org.junit.jupiter.api.Test;

class FairnessTest {

  private static final Answer HANG = Answer.of(Verdict.FAILED).after(ofSeconds(15));

  private final DeliveryTimeline timeline = new DeliveryTimeline();

  @Test
  void retriesThatHangGetHalfOfTheConcurrency() {
    timeline.start("retry_interval: 1s");
    timeline.answer(
        call ->
            !call.first().startsWith("bad")
                ? Answer.OK
                : call.at().isZero() ? Answer.of(Verdict.REFUSED) : HANG);

    timeline.release(names("bad", 60)).until(5).release("a1");

    assertThat(timeline.log()).hasSize(60 + 8 + 1).endsWith("5 a1");
  }

  @Test
  void aSourceOnWhoseEventsTheReceiverHangsLeavesRoomForAnotherEvenWithItsRetries() {
    timeline.start("concurrency: 8, retry_interval: 1s");
    timeline.answer(call -> call.first().startsWith("bad") ? HANG : Answer.OK);

    timeline.releaseFrom("other", "e", names("bad", 18)).until(1).release("a1", "b1");
    assertThat(timeline.log()).hasSize(7 + 2).endsWith("1 a1", "1 b1");

    assertThat(timeline.until(32).release("c1").log()).endsWith("32 c1");
  }

  @Test
  void attemptsThatTimeOutTogetherDoNotPutDownASinkThatTookAnotherMeanwhile() {
    timeline.start("concurrency: 64");
    timeline.answer(
        call ->
            call.first().startsWith("bad")
                ? Answer.of(Verdict.FAILED).after(ofSeconds(5))
                : Answer.OK);

    timeline.release(names("bad", 30)).until(1).release("a1").until(5).release("b1", "c1");

    assertThat(timeline.log()).endsWith("5 b1", "5 c1");
  }

  @Test
  void aSinksOnlySourceGetsAllOfItsConcurrencyAndNeverMore() {
    timeline.start("concurrency: 8, sources: s");
    timeline.answer(call -> call.first().startsWith("bad") ? HANG : Answer.OK);

    timeline.release("a1").release(names("bad", 20)).until(14);

    assertThat(timeline.log()).hasSize(1 + 8);
  }

  @Test
  void twoSourcesThatBothHaveMoreShareTheConcurrencyEqually() {
    timeline.start("concurrency: 8");
    timeline.answer(call -> Answer.OK.after(ofMillis(250)));

    timeline.release(names("a", 50)).releaseFrom("other", "e", names("b", 50)).until(2);

    assertThat(timeline.log()).filteredOn(call -> call.startsWith("1 a")).hasSize(4 * 4);
    assertThat(timeline.log()).filteredOn(call -> call.startsWith("1 b")).hasSize(4 * 4);
  }

  @Test
  void neitherAnotherSourcesFloodNorAReplayHoldsUpAnEvent() {
    timeline.start("");
    timeline.answer(call -> Answer.OK.after(ofMillis(50)));

    timeline
        .releaseFrom("other", "e", names("flood", 1000))
        .until(0)
        .release("a1")
        .runFor(ofMillis(60));
    assertThat(timeline.sent()).contains("a1").hasSizeLessThan(250);

    timeline.until(5).control().replay("out", 1, 1000);
    timeline.until(6).releaseFrom("other", "e", "b1").runFor(ofMillis(60));
    assertThat(timeline.sent()).contains("b1").hasSizeBetween(1100, 1500);
    assertThat(timeline.until(10).sent()).hasSize(2002);
  }

  @Test
  void theRateLimitSpacesAttemptsAndSavesUpNoBurst() {
    timeline.start("spacing: 2s");

    timeline.release("a1", "b1", "c1").until(20).release("d1", "e1").until(30);

    assertThat(timeline.log()).containsExactly("0 a1", "2 b1", "4 c1", "20 d1", "22 e1");
  }

  @Test
  void eventsThatASinkHasYetToPassOverAreNoBacklog() {
    timeline.start("match: wanted");

    timeline.store("s", "other", "a1", "a2");
    timeline.store("s", "wanted", "a3");

    assertThat(timeline.status().backlog()).isOne();
  }

  @Test
  void sinksThatTakeNothingMakeNoRounds() {
    timeline.start("match: none", "sources: other", "");
    sql("UPDATE sinks SET clock = 'epoch'");

    timeline.release("a1").release("a2").settle();

    assertThat(timeline.sent()).containsExactly("a1", "a2");
    assertThat(number("SELECT count(*) FROM sinks WHERE clock = 'epoch' AND cursor = 2"))
        .isEqualTo(2);
  }

  @Test
  void aLargeEventIsReadWholeForTheSinkThatMayTakeItAndOnlyForThat() {
    timeline.start("match: e, when: \"data.name != null\"");
    timeline.store("s", "e", "a1", "large1");
    timeline.store("s", "unwanted", "other9");
    timeline.store("s", "e", "b1");
    sql("UPDATE events SET size = 2000000 WHERE event_id IN ('large1', 'other9')");

    whileDamaged("9", timeline::settle);

    assertThat(timeline.sent()).containsExactlyInAnyOrder("a1", "large1", "b1");
  }

  @Test
  void memoryIsHeldOnlyForAttemptsInFlightAndForSmallEventsThatAreNext() {
    MemoryBudget budget = timeline.start("concurrency: 1").budget;
    timeline.answer(call -> Answer.OK.after(ofSeconds(5)));
    timeline.store("s", "e", "large1", "larger1", "a1");
    sql("UPDATE events SET size = 2000000 WHERE event_id <> 'a1'");

    timeline.settle();
    assertThat(budget.used()).isEqualTo(MemoryBudget.cost(2_000_010, 2));

    timeline.control().setPaused("out", true);
    timeline.until(6);
    assertThat(budget.used()).isZero();
    timeline.control().setPaused("out", false);
    assertThat(timeline.until(20).sent()).containsExactly("large1", "larger1", "a1");
    assertThat(budget.used()).isZero();
  }

  @Test
  void anEventThatCannotBeReadBecomesADeadLetterAndStopsNothing() {
    DeliveryTimeline.Gateway first = timeline.start("");
    timeline.control().setPaused("out", true);
    timeline.release("a1", "a2");
    first.kill();
    timeline.store("s", "e", "b1", "b2");

    whileDamaged(
        "1",
        () -> {
          timeline.start("");
          timeline.control().setPaused("out", false);
          timeline.until(10);
        });

    assertThat(timeline.states("a1", "a2", "b1", "b2"))
        .containsExactly("dead", "delivered", "dead", "delivered");
  }

  @Test
  void aLargeDeadLetterIsQueuedAgainWithoutBeingRead() {
    timeline.start("");
    timeline.control().setPaused("out", true);
    timeline.store("s", "e", "a1");
    sql("UPDATE events SET size = 20000000");
    timeline.settle().control().skip("out", 1);

    whileDamaged(
        "1",
        () -> {
          timeline.control().retryDead("out", null, null);
          timeline.until(5);
        });

    assertThat(timeline.states("a1")).containsExactly("queued");
  }

  @Test
  void aBusyEntityGoesOnFromMemoryAndMissesNothingThatIsQueuedMeanwhile() {
    timeline.start("");
    timeline.answer(call -> Answer.OK.after(ofSeconds(1)));
    timeline.release("a1", "a2", "a3", "a4").until(1).release("a5");

    whileDamaged("4", () -> timeline.until(3));
    timeline.release("a6").until(9);

    assertThat(timeline.log()).containsExactly("0 a1", "1 a2", "2 a3", "3 a4", "4 a5", "5 a6");
    assertThat(timeline.status().deadLetters()).isZero();
  }

  @Test
  void anAttemptThatGetsNoThreadGivesItsSlotBack() {
    timeline.start("concurrency: 1").threads.threadsToRefuse = 1;

    timeline.release("a1", "b1").until(2);

    assertThat(timeline.sent()).containsExactlyInAnyOrder("a1", "b1");
    assertThat(timeline.standing("a1").failedAttempts()).isEmpty();
  }

  /** Makes it fail to read the data of the events whose names end like this. */
  private static void whileDamaged(String ending, Runnable work) {
    sql(
        """
        CREATE FUNCTION damaged(json) RETURNS json LANGUAGE plpgsql STABLE
          AS $$ BEGIN IF strpos($1::text, '%s"') > 0 THEN RAISE data_corrupted; END IF; RETURN $1; END $$;
        ALTER TABLE events RENAME TO whole;
        ALTER TABLE whole RENAME data TO stored;
        CREATE VIEW events AS SELECT *, damaged(stored) AS data FROM whole
        """
            .formatted(ending));
    try {
      work.run();
    } finally {
      sql(
          "DROP FUNCTION damaged CASCADE; ALTER TABLE whole RENAME stored TO data; ALTER TABLE whole RENAME TO events");
    }
  }
}
