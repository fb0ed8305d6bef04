package dev.lull.sink.delivery;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.operator.SinkStatuses.SinkStatus;
import dev.lull.sink.delivery.operator.SinkStatuses.State;
import dev.lull.sink.sse.SseSink;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SinkStatusTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();

  @Test
  void aSinkThatRefusesEverythingIsFailingUntilItTakesAnEvent() {
    timeline.start("");
    timeline.answer(call -> call.first().equals("c1") ? Answer.OK : Answer.of(Verdict.HOPELESS));

    SinkStatus refusing = timeline.release("a1", "b1").until(1).status();

    assertThat(refusing.backlog()).isZero();
    assertThat(refusing.state()).isEqualTo(State.FAILING);
    assertThat(refusing.lastError()).isEqualTo("hopeless: no");
    assertThat(timeline.release("c1").status().state()).isEqualTo(State.ACTIVE);
  }

  @Test
  void theTimeOfOneStuckEntitysFailureStaysThroughOthersSuccessesAndAPause() {
    timeline.start("retry_interval: 10s");
    timeline.answer(
        call ->
            (call.first().equals("a1") ? Answer.of(Verdict.REFUSED) : Answer.OK)
                .after(ofMillis(200)));
    timeline.release("a1").until(1);
    Instant since = failingSince();

    timeline.release("b1").until(2);
    assertThat(failingSince()).isEqualTo(since);
    timeline.until(11);
    assertThat(failingSince()).isEqualTo(since);
    assertThat(timeline.status().pausedSince()).isNull();

    timeline.control().setPaused("out", true);
    assertThat(timeline.status().state()).isEqualTo(State.PAUSED);
    assertThat(failingSince()).isEqualTo(since);
    assertThat(timeline.status().pausedSince()).isNotNull().isNotEqualTo(since);
  }

  @Test
  void aSinkThatOnlyAnotherNodeRunsIsNotAbsent() {
    timeline.start();
    timeline.start("");

    assertThat(timeline.status().state()).isEqualTo(State.ACTIVE);
    assertThat(timeline.status().elsewhere()).isTrue();
    assertThatThrownBy(() -> timeline.control().delete("out"))
        .hasMessageContaining("a running node");
  }

  @Test
  void anEventFromBeforeAnSseSinkWasAddedWasNotStreamed() {
    DeliveryTimeline.Gateway gateway = timeline.start();
    timeline.release("a1");
    gateway.configured = List.of(SseSink.ofEverything("/", request -> {}, ""));
    gateway.sinks.configure(gateway.configured);

    assertThat(timeline.release("a2").states("a1", "a2"))
        .containsExactly("before_sink", "streamed");
  }

  /** The timeline's clock is ahead of the database's, which the status would correct for. */
  private Instant failingSince() {
    DeliveryTimeline.sql("UPDATE sinks SET clock = 'epoch'");
    return timeline.status().failingSince();
  }
}
