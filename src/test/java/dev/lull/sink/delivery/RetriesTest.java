package dev.lull.sink.delivery;

import static dev.lull.sink.delivery.DeliveryTimeline.names;
import static dev.lull.sink.delivery.DeliveryTimeline.number;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.delivery.queue.FailedAttempts;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RetriesTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();

  @Test
  void aFailingEventHoldsBackOnlyItsOwnEntityAndThenDies() {
    timeline.start("max_retries: 3, retry_interval: 10s");
    timeline.answer(call -> call.first().equals("a1") ? Answer.of(Verdict.FAILED) : Answer.OK);

    timeline.release("a1", "a2", "b1", "_1").until(15);
    assertThat(timeline.states("a1", "a2", "b1"))
        .containsExactly("retrying", "queued", "delivered");
    assertThat(timeline.status().lastError()).isEqualTo("failed: no");
    assertThat(timeline.status().failingSince()).isNotNull();

    assertThat(timeline.until(60).log())
        .containsExactly("0 a1", "0 b1", "0 _1", "10 a1", "20 a1", "20 a2");
    assertThat(timeline.standing("a1").attempts()).isEqualTo(3);
    assertThat(timeline.status().state()).isEqualTo(SinkStatuses.State.ACTIVE);
  }

  @Test
  void afterThreeDaysOfFailureEachEventOfTheEntityGetsOneAttempt() {
    timeline.start("");
    timeline.answer(call -> Answer.of(Verdict.REFUSED));

    timeline.release("a1", "a2", "a3").skip(ofDays(3).minusSeconds(1));
    assertThat(timeline.states("a1")).containsExactly("retrying");
    timeline.skip(ofHours(1));

    assertThat(timeline.sent()).containsExactly("a1", "a1", "a1", "a2", "a3");
    assertThat(timeline.states("a1", "a2", "a3")).containsOnly("dead");
  }

  @Test
  void answersAboutTheReceiverCostNoAttemptsButThreeDaysStillBoundThem() {
    timeline.start("max_retries: 2, retry_interval: 1s");
    timeline.answer(
        call -> Answer.of(call.at().toSeconds() < 5 ? Verdict.UNAVAILABLE : Verdict.SLOW_DOWN));

    timeline.release("a1").until(12);
    assertThat(timeline.calls()).hasSizeGreaterThan(10);
    assertThat(timeline.standing("a1").attempts()).isZero();
    assertThat(timeline.standing("a1").failedAttempts())
        .hasSize(10)
        .last()
        .extracting(FailedAttempts.FailedAttempt::reason)
        .isEqualTo("slow_down");

    assertThat(timeline.skip(ofDays(3)).states("a1")).containsExactly("dead");
  }

  @Test
  void aRequestToSlowDownQuietsTheWholeSinkAndHalvesItsConcurrency() {
    timeline.start("concurrency: 4, sources: s");
    Answer busy =
        new Answer(Attempt.of(Verdict.SLOW_DOWN, "429").retryAfter(ofSeconds(30)), Duration.ZERO);
    timeline.answer(call -> call.at().isZero() ? busy : Answer.OK.after(ofSeconds(5)));

    timeline.release("a1").until(1).release("b1", "c1", "d1").until(60);

    assertThat(timeline.calls())
        .extracting(call -> call.at().toSeconds())
        .containsExactly(0L, 30L, 30L, 35L, 35L);
  }

  @Test
  void aReceiverThatIsDownIsOnlyProbedAndProbesCostNoAttempts() {
    timeline.start("concurrency: 1, max_retries: 2");
    timeline.answer(call -> call.at().toSeconds() < 100 ? Answer.of(Verdict.FAILED) : Answer.OK);

    timeline.release(names("k", 100)).until(99);
    assertThat(timeline.calls()).hasSizeBetween(25, 35);
    assertThat(number("SELECT sum(attempts) FROM deliveries")).isEqualTo(20);

    assertThat(timeline.until(116).status().backlog()).isZero();
    assertThat(timeline.status().deadLetters()).isZero();
  }

  @Test
  void answersAboutEventsSayNothingOfTheSink() {
    timeline.start("concurrency: 1, retry_interval: 1h");
    timeline.answer(
        call -> call.first().startsWith("bad") ? Answer.of(Verdict.REFUSED) : Answer.OK);

    timeline.release(names("bad", 30)).release("a1");

    assertThat(timeline.log()).hasSize(31).endsWith("0 a1");
  }

  @Test
  void aNewEventIsTriedAtOnceEvenIfBadOnesMadeTheSinkLookDown() {
    timeline.start("retry_interval: 1h");
    timeline.answer(call -> call.first().startsWith("bad") ? Answer.of(Verdict.FAILED) : Answer.OK);

    timeline.release(names("bad", 40)).until(100).release("a1", "b1").until(101);

    assertThat(timeline.states("a1", "b1")).containsOnly("delivered");
  }

  @Test
  void anEventOnWhichTheTransportKeepsThrowingDiesAndStopsNothing() {
    timeline.start("");
    timeline.answer(
        call -> {
          if (call.first().equals("a1")) {
            throw new OutOfMemoryError();
          }
          return Answer.OK;
        });

    timeline.release("a1", "a2", "b1").until(30);

    assertThat(timeline.states("a1", "a2", "b1")).containsExactly("dead", "delivered", "delivered");
    assertThat(timeline.standing("a1").lastError()).contains("OutOfMemoryError");
  }

  @Test
  void aClockThatStepsBackAnHourStopsNothingEvenAcrossARestart() {
    DeliveryTimeline.Gateway first = timeline.start("retry_interval: 10s");
    timeline.answer(
        call ->
            call.first().equals("a1") && call.at().toSeconds() < 15
                ? Answer.of(Verdict.FAILED)
                : Answer.OK);

    timeline.release("a1").until(1).stepClock(ofHours(-1));
    timeline.release("b1").until(12);
    first.kill();
    timeline.start("retry_interval: 10s");

    assertThat(timeline.release("c1").until(30).sent())
        .containsExactly("a1", "b1", "a1", "c1", "a1");
  }

  @Test
  void skippingLetsAnEntityMoveOnEvenWhileTheEventIsBeingSent() {
    timeline.start("");
    timeline.answer(
        call ->
            call.first().equals("a1") ? Answer.of(Verdict.FAILED).after(ofSeconds(5)) : Answer.OK);
    timeline.release("a1", "a2").until(1);

    timeline.control().skip("out", 1);

    assertThat(timeline.until(60).log()).containsExactly("0 a1", "5 a2");
    assertThat(timeline.standing("a1").lastError()).isEqualTo("skipped");
    assertThatThrownBy(() -> timeline.control().skip("out", 2)).hasMessageContaining("not waiting");
  }

  @Test
  void deadLettersAreRetriedWhateverTheFilterHasBecomeOrAreDiscarded() {
    DeliveryTimeline.Gateway gateway = timeline.start("max_retries: 1");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.FAILED) : Answer.OK);
    timeline.release("a1", "a2", "a3").until(1);
    gateway.configure("match: other");

    assertThat(timeline.control().replay("out", 1, 3).count()).isZero();
    assertThat(timeline.control().discardDead("out", 2L, null).count()).isOne();
    assertThat(timeline.settle().status().deadLetters()).isEqualTo(2);
    assertThat(timeline.control().retryDead("out", null, null)).isEqualTo(2);

    assertThat(timeline.until(2).log()).endsWith("0 a3", "1 a1", "1 a3");
    assertThat(timeline.states("a1", "a2", "a3"))
        .containsExactly("delivered", "discarded", "delivered");
  }

  @Test
  void aPausedSinkQueuesAndOnlyWhatHasATtlExpires() {
    timeline.start("event_ttl: {'short.*': 5s, 'short.kept': 1h}");
    timeline.control().setPaused("out", true);

    timeline
        .releaseFrom("s", "short.x", "a1")
        .releaseFrom("s", "short.kept", "a2")
        .release("a3")
        .until(10);
    assertThat(timeline.states("a1", "a2")).containsExactly("expired", "queued");
    timeline.control().setPaused("out", false);

    assertThat(timeline.until(11).log()).containsExactly("10 a2", "10 a3");
  }
}
