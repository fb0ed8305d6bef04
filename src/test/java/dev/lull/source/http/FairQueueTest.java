package dev.lull.source.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.testing.Wait;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FairQueueTest {

  private final List<String> done = new CopyOnWriteArrayList<>();
  private final Semaphore gate = new Semaphore(0);

  @Test
  void sourcesAlternateAndEachKeepsItsOrder() {
    FairQueue queue = new FairQueue("test", 1);
    queue.of("a").execute(gate::acquireUninterruptibly);
    for (String work : List.of("a1", "a2", "a3", "b1", "b2", "c1")) {
      queue.of(work.substring(0, 1)).execute(() -> done.add(work));
    }

    gate.release();

    Wait.until(() -> assertThat(done).containsExactly("b1", "c1", "a1", "b2", "a2", "a3"));
  }

  @Test
  void aSlowSourceLeavesThreadsForTheOthers() {
    FairQueue queue = new FairQueue("test", 4);
    for (int i = 0; i < 10; i++) {
      queue.of("slow").execute(gate::acquireUninterruptibly);
    }

    queue.of("quick").execute(() -> done.add("quick"));

    Wait.until(() -> assertThat(done).containsExactly("quick"));
    gate.release(10);
  }

  @Test
  void aThreadThatFailsToStartTakesNoPlace() {
    AtomicBoolean failing = new AtomicBoolean(true);
    FairQueue queue =
        new FairQueue(
            task -> {
              if (failing.getAndSet(false)) {
                throw new OutOfMemoryError("unable to create native thread");
              }
              new Thread(task).start();
            },
            1);

    assertThatThrownBy(() -> queue.of("a").execute(() -> done.add("refused")))
        .isInstanceOf(OutOfMemoryError.class);
    queue.of("a").execute(() -> done.add("next"));

    Wait.until(() -> assertThat(done).containsExactly("next"));
  }
}
