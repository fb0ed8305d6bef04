package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.poll.FakeApi;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.Request;
import dev.lull.testing.Wait;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 1, unit = TimeUnit.MINUTES)
class MemoryTest {

  private static final int MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(4 * MB);
  private final MemoryBudget.Share neighbour = budget.share();

  @Test
  void aMessageWaitsUntilTheBudgetHasRoomAndHoldsItUntilTheNextBatchIsTaken() throws Exception {
    Inbox<String> inbox = new Inbox<>(budget);
    neighbour.force(3 * MB);
    FutureTask<?> putting = startAndSeeWait(() -> put(inbox, "large", MB));
    assertThat(inbox.take(Duration.ZERO)).isEmpty();

    neighbour.close();
    putting.get();

    assertThat(inbox.take(Duration.ZERO)).containsExactly("large");
    assertThat(budget.used()).isGreaterThanOrEqualTo(3 * MB);
    assertThat(inbox.take(Duration.ZERO)).isEmpty();
    assertThat(budget.used()).isZero();
  }

  @Test
  void manyInboxesFillOneBudgetAndNotOneEach() throws Exception {
    List<Inbox<String>> inboxes = new ArrayList<>();
    List<FutureTask<?>> floods = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      Inbox<String> inbox = new Inbox<>(budget);
      inboxes.add(inbox);
      floods.add(
          startAndSeeWait(
              () -> {
                for (int sent = 0; sent < 3000; sent++) {
                  inbox.put("small", 1000);
                }
                return null;
              }));
    }
    // One has a whole batch. Each of the others has what the reserve for small shares allows.
    assertThat(budget.used()).isBetween(6L * MB, 9L * MB);

    for (int received = 0; received < 30_000; ) {
      for (Inbox<String> inbox : inboxes) {
        received += inbox.take(Duration.ZERO).size();
      }
    }
    for (int i = 0; i < 10; i++) {
      floods.get(i).get();
      inboxes.get(i).close();
    }
    assertThat(budget.used()).isZero();
  }

  @Test
  void closingAnInboxEndsItsWait() throws Exception {
    Inbox<String> inbox = new Inbox<>(budget);
    neighbour.force(3 * MB);
    FutureTask<?> putting = startAndSeeWait(() -> put(inbox, "large", MB));

    inbox.close();
    putting.get();
    neighbour.close();

    assertThat(budget.used()).isZero();
  }

  @Test
  void twoReadersThatHaveOutgrownTheBudgetDoNotWaitForEachOther() throws Exception {
    Room first = new Room(budget);
    Room second = new Room(budget);
    first.await(MB, 10 * MB);
    second.await(MB, 10 * MB);
    FutureTask<?> growing = startAndSeeWait(() -> grow(first));
    FutureTask<?> growingToo = startAndSeeWait(() -> grow(second));

    growing.get();
    assertThat(growingToo).isNotDone();
    first.close();
    growingToo.get();
  }

  @Test
  void anAnswerIsReadOnlyOnceThereIsRoomForIt() throws Exception {
    Room room = new Room(budget);
    try (FakeApi api = new FakeApi();
        HttpClient http = HttpClient.of(name -> Optional.empty(), Duration.ofMinutes(1))) {
      api.serve("/", "x".repeat(MB));
      neighbour.force(3 * MB);
      FutureTask<byte[]> reading =
          startAndSeeWait(
              () -> room.read(http, Request.get(URI.create(api.url("/"))), 16 * MB, 2, 0).body());
      Wait.until(() -> assertThat(room.held()).isEqualTo(32 * MB));
      assertThat(budget.used()).isEqualTo(3 * MB);
      assertThat(reading).isNotDone();

      neighbour.close();

      assertThat(reading.get()).hasSize(MB);
      assertThat(budget.used()).isEqualTo(2 * MB);
    }
  }

  private static Void put(Inbox<String> inbox, String message, int length) {
    inbox.put(message, length);
    return null;
  }

  private static Void grow(Room room) {
    room.await(5 * MB, 10 * MB);
    return null;
  }

  private static <T> FutureTask<T> startAndSeeWait(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = Threads.named("reading").newThread(task);
    thread.start();
    Wait.until(() -> assertThat(thread.getState()).isEqualTo(Thread.State.WAITING));
    return task;
  }
}
