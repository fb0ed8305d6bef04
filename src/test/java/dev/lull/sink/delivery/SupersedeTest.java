package dev.lull.sink.delivery;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SupersedeTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();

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
  void aBacklogLongerThanOneReadIsSupersededWhole() {
    timeline.start("supersede: true");
    timeline.control().setPaused("out", true);
    timeline.release(IntStream.rangeClosed(1, 2500).mapToObj(n -> "a" + n).toArray(String[]::new));

    timeline.control().setPaused("out", false);

    assertThat(timeline.until(1).sent()).containsExactly("a2500");
  }

  @Test
  void anEventThatWaitsForAFreeSlotIsSuperseded() {
    timeline.start("supersede: true, concurrency: 1");
    timeline.answer(call -> Answer.OK.after(ofSeconds(5)));

    timeline.release("a1", "b1").until(1).release("b2").until(20);

    assertThat(timeline.log()).containsExactly("0 a1", "5 b2");
  }

  @Test
  void onlyTheSameTypeOrTheEndOfTheEntitySupersedesAndNeverAMerge() {
    timeline.start("supersede: true, concurrency: 1");
    timeline.control().setPaused("out", true);
    timeline.releaseFrom("s", "order", "a1", "b1").releaseFrom("s", "invoice", "a2", "b2");
    timeline.releaseFrom("s", "merged", "c1", "c2").releaseFrom("s", "deleted", "b3", "c3");
    timeline.releaseFrom("s", "order", "a3", "b4");

    timeline.control().setPaused("out", false);

    assertThat(timeline.until(1).sent())
        .containsExactlyInAnyOrder("a2", "a3", "b3", "b4", "c1", "c2", "c3");
  }

  @Test
  void aRetriedDeadLetterIsSupersededByWhatTheSinkHasTakenSince() {
    timeline.start("supersede: true, when: \"data.name != 'd2'\", retry_interval: 1h");
    timeline.answer(
        call ->
            call.at().isZero()
                ? Answer.of(Verdict.HOPELESS)
                : call.first().equals("b2") ? Answer.of(Verdict.REFUSED) : Answer.OK);
    timeline.release("a1", "b1", "c1", "d1").until(1);
    timeline.release("a2", "b2", "d2").releaseFrom("s", "another", "c2").until(2);

    timeline.control().retryDead("out", null, null);

    assertThat(timeline.until(3).states("a1", "b1", "c1", "d1"))
        .containsExactly("superseded", "superseded", "delivered", "delivered");
    timeline.control().replay("out", 1, 1);
    assertThat(timeline.until(4).log()).endsWith("3 a1");
  }
}
