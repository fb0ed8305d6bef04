package dev.lull.sink.delivery;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.queue.FailedAttempts;
import java.util.stream.IntStream;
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
        .extracting(FailedAttempts.FailedAttempt::answer)
        .containsExactly("", "", "");
  }

  @Test
  void aListStaysWholeWhileTheReceiverIsAwayAndIsHalvedIfItDoesNotFit() {
    timeline.start("batch: {size: 8}, fits: 2, retry_interval: 5s, concurrency: 1");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.UNAVAILABLE) : Answer.OK);

    timeline.release("a1", "b1", "c1", "d1").until(10);

    assertThat(timeline.log()).containsExactly("0 a1,b1", "0 c1,d1", "5 a1,b1", "5 c1,d1");
  }

  @Test
  void afterAnOutageOnlyEachEntitysNewestEventIsSent() {
    timeline.start("supersede: true, retry_interval: 30s");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.UNAVAILABLE) : Answer.OK);

    timeline.release("a1", "b1", "_1").until(1).release("a2", "a3", "_2").until(60);

    assertThat(timeline.log())
        .containsExactlyInAnyOrder("0 a1", "0 b1", "0 _1", "1 _2", "30 a3", "30 b1", "30 _1");
    assertThat(timeline.states("a1", "a2", "a3"))
        .containsExactly("superseded", "superseded", "delivered");
  }

  @Test
  void aNewerEventSupersedesOneThatKeepsFailingAtOnceButNotOneBeingSent() {
    timeline.start("supersede: true");
    timeline.answer(
        call ->
            call.first().equals("a1") ? Answer.of(Verdict.REFUSED) : Answer.OK.after(ofSeconds(5)));

    timeline.release("a1").until(45).release("a2").until(46).release("a3", "a4").until(100);

    assertThat(timeline.log()).endsWith("45 a2", "50 a4");
    assertThat(timeline.states("a1", "a2", "a3"))
        .containsExactly("superseded", "delivered", "superseded");
  }

  @Test
  void eventsTooLargeToBeReadTogetherAreStillSuperseded() {
    timeline.start("supersede: true");
    timeline.control().setPaused("out", true);
    timeline.release("a1", "b1", "c1", "a2", "b2", "a3");
    DeliveryTimeline.sql("UPDATE deliveries SET size = 5000000");

    timeline.control().setPaused("out", false);

    assertThat(timeline.until(1).sent()).containsExactlyInAnyOrder("a3", "b2", "c1");
  }

  @Test
  void aBacklogLongerThanOneReadIsSupersededWhole() {
    timeline.start("supersede: true");
    timeline.control().setPaused("out", true);
    timeline.release(IntStream.rangeClosed(1, 2500).mapToObj(n -> "a" + n).toArray(String[]::new));

    timeline.control().setPaused("out", false);

    assertThat(timeline.until(1).sent()).containsExactly("a2500");
  }
}
