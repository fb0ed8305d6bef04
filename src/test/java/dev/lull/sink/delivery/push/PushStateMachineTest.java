package dev.lull.sink.delivery.push;

import static dev.lull.sink.delivery.push.PushState.ACTIVE;
import static dev.lull.sink.delivery.push.PushState.DOWN;
import static dev.lull.sink.delivery.push.PushState.FAILING;
import static dev.lull.sink.delivery.push.PushState.PAUSED;
import static dev.lull.sink.delivery.push.PushState.STANDBY;
import static dev.lull.sink.delivery.push.PushState.STOPPING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.RetryPolicy;
import dev.lull.sink.delivery.push.PushStateMachine.ProbeTarget;
import java.time.Instant;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PushStateMachineTest {

  private final PushStateMachine machine = new PushStateMachine(new RetryPolicy(null, null));

  @ParameterizedTest
  @CsvSource({
    "DELIVERED, ACTIVE, ACTIVE",
    "HOPELESS, FAILING, FAILING",
    "REFUSED, FAILING, FAILING",
    "SLOW_DOWN, FAILING, DOWN",
    "FAILED, FAILING, DOWN",
    "UNAVAILABLE, FAILING, DOWN"
  })
  void eachAnswerLeadsToOneState(Verdict verdict, PushState fromActive, PushState fromDown) {
    machine.loaded(false, null, at(0));
    answer(verdict, 1, 0);
    assertThat(machine.state()).isEqualTo(fromActive);

    failLanes(20, 1);
    answer(verdict, 1, 2);
    assertThat(machine.state()).isEqualTo(fromDown);
  }

  @Test
  void theBreakerOpensAtTheTwentiethLaneHoweverOftenTheOthersFail() {
    machine.loaded(false, null, at(0));

    failLanes(19, 1);
    failLanes(19, 2);
    assertThat(machine.state()).isEqualTo(FAILING);
    failLanes(20, 3);

    assertThat(machine.state()).isEqualTo(DOWN);
    assertThat(machine.failingSince()).isEqualTo(at(1));
  }

  @Test
  void probesBackOffAndAlternateAndComeSoonerForANewEvent() {
    machine.loaded(false, null, at(0));
    failLanes(20, 0);

    assertThat(machine.nextProbe(true)).isEqualTo(Instant.MAX);
    assertThat(machine.nextProbe(false)).isEqualTo(at(1));
    assertThat(machine.startProbe(at(1))).isEqualTo(ProbeTarget.NEWEST);
    assertThat(machine.nextProbe(false)).isEqualTo(at(3));
    assertThat(machine.startProbe(at(3))).isEqualTo(ProbeTarget.LONGEST_WAITING);
    machine.eventQueued();
    assertThat(machine.nextProbe(true)).isEqualTo(at(3).plusMillis(500));
  }

  @Test
  void noAnswerEndsAPauseOrAStopAndOnlyTheLeaseEndsStandby() {
    answer(Verdict.DELIVERED, 1, 0);
    assertThat(machine.state()).isEqualTo(STANDBY);
    machine.loaded(true, at(0), at(1));
    answer(Verdict.FAILED, 1, 2);
    assertThat(machine.state()).isEqualTo(PAUSED);
    assertThat(machine.nextProbe(false)).isEqualTo(Instant.MAX);

    machine.loaded(false, at(0), at(3));
    assertThat(machine.state()).isEqualTo(FAILING);
    machine.leaseLost();
    machine.loaded(false, null, at(4));
    assertThat(machine.state()).isEqualTo(ACTIVE);

    machine.stop();
    machine.loaded(false, null, at(5));
    answer(Verdict.DELIVERED, 1, 6);
    assertThat(machine.state()).isEqualTo(STOPPING);
  }

  private void failLanes(int count, int second) {
    LongStream.range(0, count).forEach(lane -> answer(Verdict.UNAVAILABLE, lane, second));
  }

  private void answer(Verdict verdict, long lane, int second) {
    machine.answered(Attempt.of(verdict, ""), lane, false, at(second), at(second));
  }

  private static Instant at(int second) {
    return Instant.ofEpochSecond(1000 + second);
  }
}
