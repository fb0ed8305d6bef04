package dev.lull.engine.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.write.Claims;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.support.concurrent.Loop;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SubmissionQueueTest {

  private final AtomicLong nanoTime = new AtomicLong();
  private final SubmissionQueue queue = new SubmissionQueue(new Claims(), () -> {}, nanoTime::get);

  @Test
  void aSourceWithOneRequestDoesNotWaitBehindAnothersFlood() {
    for (int i = 0; i < 50; i++) {
      add("flood", 5000, "k");
    }
    add("quiet", 1, "k");

    assertThat(describe(queue.take())).containsExactly("flood k", "quiet k", "flood k");
  }

  @Test
  void largeRequestsGoAloneAndOneAtATimeWhileSmallOnesPass() {
    List.of("a", "b").forEach(source -> add(source, 200_000, "k"));
    add("quiet", 1, "k");

    SubmissionQueue.Batch first = queue.take();
    assertThat(describe(first)).containsExactly("a k");
    assertThat(describe(queue.take())).containsExactly("quiet k");
    queue.finish(first);
    assertThat(describe(queue.take())).containsExactly("b k");
  }

  @Test
  void aRequestWaitsForTheBatchThatHasItsEntityAndIsNotOvertakenOnItsOtherEntities() {
    add("s", 1, "a");
    SubmissionQueue.Batch first = queue.take();
    assertThat(describe(first)).containsExactly("s a");
    add("s", 1, "a", "b");
    add("s", 1, "b");
    add("s", 1, "c");

    assertThat(describe(queue.take())).containsExactly("s c");
    assertThat(queue.untilNextBatch()).isEqualTo(Loop.UNTIL_WOKEN);
    queue.finish(first);
    assertThat(describe(queue.take())).containsExactly("s a", "s b");
  }

  @Test
  void besideAnotherBatchOneStartsOnceItIsNearlyAsLargeOrHasWaitedLongEnough() {
    add("s", 20, "a");
    assertThat(queue.untilNextBatch()).isZero();
    queue.take();

    add("s", 14, "b");
    assertThat(queue.untilNextBatch()).isEqualTo(SubmissionQueue.MAX_DELAY);
    add("s", 1, "c");
    assertThat(queue.untilNextBatch()).isZero();
    queue.take();

    add("s", 1, "d");
    nanoTime.set(SubmissionQueue.MAX_DELAY.toNanos() - 1);
    assertThat(queue.untilNextBatch()).isEqualTo(Duration.ofNanos(1));
    nanoTime.incrementAndGet();
    assertThat(queue.untilNextBatch()).isZero();
  }

  @Test
  void smallBatchesRunOneAtATimeForAWhileAfterAQuickOne() {
    commitTaking(SubmissionQueue.QUICK_BATCH.minusNanos(1));
    assertThat(waitBesideAnEqualBatch()).isEqualTo(SubmissionQueue.MAX_DELAY);

    commitTaking(SubmissionQueue.QUICK_IS_REMEMBERED);
    assertThat(waitBesideAnEqualBatch()).isZero();
  }

  private void commitTaking(Duration time) {
    add("s", 1, "a");
    SubmissionQueue.Batch batch = queue.take();
    nanoTime.addAndGet(time.toNanos());
    queue.finish(batch);
  }

  private Duration waitBesideAnEqualBatch() {
    add("s", 1, "a");
    assertThat(queue.untilNextBatch()).isZero();
    SubmissionQueue.Batch running = queue.take();
    add("s", 1, "b");
    Duration wait = queue.untilNextBatch();
    queue.finish(running);
    return wait;
  }

  private static List<String> describe(SubmissionQueue.Batch batch) {
    return batch.submissions().stream()
        .map(taken -> taken.source() + " " + taken.events.get(0).event().entityId())
        .toList();
  }

  private void add(String source, int times, String... entities) {
    List<Incoming> events = new ArrayList<>();
    for (String entity : entities) {
      events.addAll(
          Collections.nCopies(times, new Incoming(Timeline.event("e", entity, 0, "1"), null)));
    }
    queue.add(
        new Submission(
            new SourceRules(source, Duration.ZERO, List.of()), events, List.of(), Checkpoint.NONE));
  }
}
