package dev.lull.engine.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LogTailTest {

  private static final Event EVENT = new Event("i", "t", null, null, Json.NULL, Json.EMPTY_OBJECT);

  private final LogTail tail = new LogTail(128 << 10);

  @Test
  void aReaderStopsAtAGapUntilItIsFilled() {
    add(0, 1, 2);
    add(4, 7, 8);
    assertThat(after(0)).containsExactly(1L, 2L);
    assertThat(after(2)).isEmpty();
    assertThat(after(5)).containsExactly(7L, 8L);

    add(2, 3, 4);
    assertThat(after(0)).containsExactly(1L, 2L, 3L, 4L, 7L, 8L);
  }

  @Test
  void whatWasForgottenDoesNotComeBackWithAnEarlierRead() {
    add(0, 1, 2, 3);
    tail.forgetThrough(2);
    add(0, 1, 2, 3);

    assertThat(tail.find(2)).isEmpty();
    assertThat(after(0)).isEmpty();
    assertThat(after(2)).containsExactly(3L);
  }

  @Test
  void theOldestAreDroppedAtTheLimit() {
    add(0, LongStream.rangeClosed(1, 1000).toArray());

    assertThat(after(0)).isEmpty();
    assertThat(after(900)).hasSize(100);
  }

  private void add(long after, long... ids) {
    tail.add(
        after,
        LongStream.of(ids)
            .mapToObj(id -> LogEntry.of(new Envelope(id, 1, "s", Instant.EPOCH, EVENT)))
            .toList());
  }

  private List<Long> after(long cursor) {
    return tail.after(cursor, 1000, 1 << 20).stream().map(LogEntry::id).toList();
  }
}
