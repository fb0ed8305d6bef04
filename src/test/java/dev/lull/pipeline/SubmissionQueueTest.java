package dev.lull.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.coalesce.SourceRules;
import dev.lull.event.Incoming;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmissionQueueTest {

  @Test
  void aSourceWithOneRequestDoesNotWaitBehindAnothersFlood() {
    SubmissionQueue queue = new SubmissionQueue();
    for (int i = 0; i < 50; i++) {
      queue.add(submission("flood", 5000));
    }
    queue.add(submission("quiet", 1));

    assertThat(queue.take(10_000))
        .extracting(Submission::source)
        .containsExactly("flood", "quiet", "flood");
  }

  @Test
  void aSmallRequestGoesWithTheNextBatchAndLargeOnesKeepTheirOrder() {
    SubmissionQueue queue = new SubmissionQueue();
    List.of("a", "b", "c").forEach(source -> queue.add(submission(source, 200_000)));
    queue.add(submission("quiet", 1));

    assertThat(queue.take(Integer.MAX_VALUE))
        .extracting(Submission::source)
        .containsExactly("a", "quiet");
    assertThat(queue.take(Integer.MAX_VALUE)).extracting(Submission::source).containsExactly("b");
  }

  private static Submission submission(String source, int events) {
    return new Submission(
        new SourceRules(source, Duration.ZERO, List.of()),
        Collections.nCopies(events, new Incoming(Timeline.event("e", "k", 0, "1"), null)),
        List.of(),
        Checkpoint.NONE);
  }
}
