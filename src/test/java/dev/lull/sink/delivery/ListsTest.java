package dev.lull.sink.delivery;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.sink.delivery.queue.FailedAttempts;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListsTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();

  @Test
  void aListGoesWhenItIsFullOrHasWaited() {
    timeline.start("batch: {size: 3, wait: 10s}");

    timeline.release("a1").until(2).release("a2").until(4).release("b1", "c1").until(60);

    assertThat(timeline.log()).containsExactly("4 a1,a2,b1", "14 c1");
  }

  @Test
  void anEntitysEventsGatherDuringItsCallAndNeverGoBesideIt() {
    timeline.start("batch: {by: entity}");
    timeline.answer(call -> Answer.OK.after(ofSeconds(10)));

    timeline
        .release("a1", "b1", "a2")
        .until(2)
        .release("a3")
        .until(4)
        .release("a4", "c1")
        .until(60);

    assertThat(timeline.log()).containsExactly("0 a1,a2", "0 b1", "4 c1", "10 a3,a4");
  }

  @Test
  void aListThatFailsIsHalvedUntilOnlyTheBadEventDies() {
    timeline.start("batch: {size: 8}, concurrency: 1");
    timeline.answer(
        call ->
            call.events().contains("a3")
                ? Answer.of(Verdict.HOPELESS).after(ofMillis(10))
                : Answer.OK);

    timeline.release("a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8").until(1);

    assertThat(timeline.sent())
        .containsExactly(
            "a1,a2,a3,a4,a5,a6,a7,a8", "a1,a2,a3,a4", "a1,a2", "a3,a4", "a3", "a4", "a5,a6,a7,a8");
    assertThat(timeline.states("a2", "a3", "a4")).containsExactly("delivered", "dead", "delivered");
    assertThat(timeline.standing("a4").failedAttempts())
        .extracting(failed -> failed.request().at("body").asText() + " " + failed.answer())
        .containsExactly(
            "[a1, a2, a3, a4, a5, a6, a7, a8] no", "[a1, a2, a3, a4] no", "[a3, a4] no");

    DeliveryTimeline.database().run(sql -> DeliveryRecords.erase(sql, List.of(8L)));
    assertThat(timeline.standing("a1").failedAttempts())
        .extracting(FailedAttempts.FailedAttempt::request)
        .containsOnlyNulls();
  }

  @Test
  void aListStaysWholeWhileTheReceiverIsAwayAndIsHalvedIfItDoesNotFit() {
    timeline.start("batch: {size: 8}, fits: 2, retry_interval: 5s, concurrency: 1");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.UNAVAILABLE) : Answer.OK);

    timeline.release("a1", "b1", "c1", "d1").until(10);

    assertThat(timeline.log()).containsExactly("0 a1,b1", "0 c1,d1", "5 a1,b1", "5 c1,d1");
  }

  @Test
  void aListIsRetriedWholeBeforeItIsSplit() {
    timeline.start("batch: {by: entity}, retry_interval: 5s");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.FAILED) : Answer.OK);

    timeline.release("a1", "a2", "a3").until(1).release("a4").until(10);

    assertThat(timeline.log()).containsExactly("0 a1,a2,a3", "5 a1,a2,a3", "5 a4");
  }

  @Test
  void aListThatFailsTwiceIsHalved() {
    timeline.start("batch: {size: 4}, retry_interval: 5s, concurrency: 1, max_retries: 1");
    timeline.answer(call -> call.events().contains("d1") ? Answer.of(Verdict.REFUSED) : Answer.OK);

    timeline.release("a1", "b1", "c1", "d1").until(60);

    assertThat(timeline.log())
        .containsExactly("0 a1,b1,c1,d1", "5 a1,b1,c1,d1", "5 a1,b1", "5 c1,d1", "5 c1", "5 d1");
    assertThat(timeline.states("c1", "d1")).containsExactly("delivered", "dead");
  }

  @Test
  void aListOfLargeEventsEndsAtFourMegabytes() {
    timeline.start("batch: {size: 10}, concurrency: 1");
    timeline.store("s", "e", "a1", "a2", "a3", "b1");
    DeliveryTimeline.sql("UPDATE events SET size = 1500000");

    assertThat(timeline.settle().sent()).containsExactly("a1,a2", "a3,b1");
  }
}
