package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.poll.FakeApi;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.Request;
import dev.lull.testing.Wait;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 1, unit = TimeUnit.MINUTES)
class MemoryTest {

  private static final int MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(4 * MB);
  private final StepMemory memory = new StepMemory(budget, "s");
  private final Inbox<String> inbox = memory.newInbox();
  private final MemoryReservation neighbour = budget.reserve("neighbour", 3 * MB);

  @Test
  void aMessageWaitsForMemoryAndHoldsItUntilTheNextBatchIsTaken() throws Exception {
    FutureTask<?> putting = startAndSeeWait(() -> put("large", MB / 2));
    assertThat(inbox.take(Duration.ZERO)).isEmpty();

    neighbour.close();
    putting.get();

    assertThat(inbox.take(Duration.ZERO)).containsExactly("large");
    assertThat(budget.used()).isPositive();
    assertThat(inbox.take(Duration.ZERO)).isEmpty();
    assertThat(budget.used()).isZero();
  }

  @Test
  void aFloodOfSmallMessagesTakesOnlyAPartOfTheBudget() throws Exception {
    neighbour.close();
    FutureTask<?> flood =
        startAndSeeWait(() -> IntStream.range(0, 3000).mapToObj(n -> put("small", 1000)).toList());
    assertThat(budget.used()).isBetween(1L, (long) MB);

    for (int received = 0; received < 3000; ) {
      received += inbox.take(Duration.ofSeconds(1)).size();
    }
    flood.get();
    inbox.close();

    assertThat(budget.used()).isZero();
  }

  @Test
  void closingAnInboxEndsItsWait() throws Exception {
    FutureTask<?> putting = startAndSeeWait(() -> put("large", MB));

    inbox.close();
    putting.get();
    neighbour.close();

    assertThat(budget.used()).isZero();
  }

  @Test
  void anAnswerIsLoadedOnlyOnceThereIsMemoryForIt() throws Exception {
    try (FakeApi api = new FakeApi();
        HttpClient http = HttpClient.of(name -> Optional.empty(), Duration.ofMinutes(1))) {
      api.serve("/", "x".repeat(MB / 3));
      Request request =
          Request.get(URI.create(api.url("/"))).beforeLoad(size -> memory.reserve(size, 1));
      FutureTask<byte[]> reading = startAndSeeWait(() -> http.send(request, 16 * MB).body());

      neighbour.close();

      assertThat(reading.get()).hasSize(MB / 3);
      assertThat(budget.used()).isEqualTo(MemoryBudget.cost(MB / 3, 1));
    }
  }

  private String put(String message, int size) {
    inbox.put(message, size);
    return message;
  }

  private static <T> FutureTask<T> startAndSeeWait(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = Threads.named("reading").newThread(task);
    thread.start();
    Wait.until(() -> assertThat(thread.getState()).isEqualTo(Thread.State.WAITING));
    return task;
  }
}
