package dev.lull.stream;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Puts messages back in the order in which they were read. Two events of one entity have different
 * ids, so they pass through different partitions to be checked for duplicates, and can overtake
 * each other. The partition that reads them numbers them for each destination, and the destination
 * keeps those that come early. Transactions see to it that each number arrives exactly once.
 */
final class Sequencer {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Map<Integer, Long> sent = new HashMap<>();
  private final Map<Integer, Origin> origins = new HashMap<>();

  private static final class Origin {
    long taken;
    long early;
  }

  Sequencer(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
  }

  /** The number of the next message to a partition. */
  long next(int destination) {
    long number = sentTo(destination);
    sent.put(destination, number + 1);
    store.put(Row.SENT.of(destination), new Encoder(10).number(number + 1).toBytes());
    return number;
  }

  /** Whether this partition has had all that it sent to itself, so that an event may skip ahead. */
  boolean awaitsNothingFrom(int self) {
    return origin(self).taken == sentTo(self);
  }

  /** Hands on a message once it is its turn, and then those that waited for it. */
  void take(Message message, long number, Consumer<Message> inOrder) {
    int from = message.origin();
    Origin origin = origin(from);
    if (number < origin.taken) {
      throw new CannotRun(
          "the repartition topic repeats what the state has had, so its offsets or topics were reset only in part; start afresh under a new stream.application_id");
    }
    if (number > origin.taken) {
      store.put(Row.EARLY.of(from, number), message.toBytes());
      origin.early++;
    } else {
      inOrder.accept(message);
      for (origin.taken++; origin.early > 0; origin.taken++, origin.early--) {
        byte[] waiting = store.delete(Row.EARLY.of(from, origin.taken));
        if (waiting == null) {
          break;
        }
        inOrder.accept(Message.from(waiting));
      }
    }
    store.put(
        Row.TAKEN.of(from), new Encoder(20).number(origin.taken).number(origin.early).toBytes());
  }

  private long sentTo(int destination) {
    return sent.computeIfAbsent(
        destination,
        unread -> {
          byte[] row = store.get(Row.SENT.of(destination));
          return row == null ? 0 : new Decoder(row).number();
        });
  }

  private Origin origin(int partition) {
    return origins.computeIfAbsent(
        partition,
        unread -> {
          Origin origin = new Origin();
          byte[] row = store.get(Row.TAKEN.of(partition));
          if (row != null) {
            Decoder in = new Decoder(row);
            origin.taken = in.number();
            origin.early = in.number();
          }
          return origin;
        });
  }
}
