package dev.lull.engine.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.write.Claims;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SubmissionQueueTest {

  private final Claims claims = new Claims();
  private final SubmissionQueue queue = new SubmissionQueue(claims, () -> {});

  @Test
  void aSourceWithOneRequestDoesNotWaitBehindAnothersFlood() {
    for (int i = 0; i < 50; i++) {
      add("flood", 5000, "k");
    }
    add("quiet", 1, "k");

    assertThat(take(claims.open())).containsExactly("flood k", "quiet k", "flood k");
  }

  @Test
  void largeRequestsGoAloneAndOneAtATimeWhileSmallOnesPass() {
    List.of("a", "b").forEach(source -> add(source, 200_000, "k"));
    add("quiet", 1, "k");

    try (Claims.Claim first = claims.open()) {
      assertThat(take(first)).containsExactly("a k");
      assertThat(take(claims.open())).containsExactly("quiet k");
    }
    assertThat(take(claims.open())).containsExactly("b k");
  }

  @Test
  void aRequestWaitsForTheTurnThatHasItsEntityAndIsNotOvertakenOnItsOtherEntities() {
    add("s", 1, "a");
    try (Claims.Claim first = claims.open()) {
      assertThat(take(first)).containsExactly("s a");
      add("s", 1, "a", "b");
      add("s", 1, "b");
      add("s", 1, "c");

      assertThat(take(claims.open())).containsExactly("s c");
      assertThat(queue.isWorthALook()).isFalse();
    }
    assertThat(take(claims.open())).containsExactly("s a", "s b");
  }

  private List<String> take(Claims.Claim claim) {
    return queue.take(claim).stream()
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
