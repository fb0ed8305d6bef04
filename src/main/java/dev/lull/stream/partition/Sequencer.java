package dev.lull.stream.partition;

import dev.lull.stream.config.CannotRun;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.state.StateDecoder;
import dev.lull.stream.state.StateEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Puts messages back in the order in which they were read. Two events of one entity have different
 * ids, so they pass through different partitions to be checked for duplicates, and can overtake
 * each other. The partition that reads them numbers them for each destination, and the destination
 * keeps those that come early. Transactions see to it that each number arrives exactly once.
 */
final class Sequencer {

  private final KeyValueStore<Bytes, byte[]> store;
  private final Map<Integer, Link> links = new HashMap<>();
  private final Link self;
  private final LongSupplier maxEarlyBytes;
  private long earlyBytes;

  /** The sequence numbers of the messages to and from one partition. */
  private final class Link {
    final int partition;

    /** Early messages by number. Most are processed before the next commit, and never stored. */
    final Map<Long, RepartitionMessage> early = new HashMap<>();

    long sent;
    long processed;
    long earlyInStore;
    boolean changed;

    Link(int partition) {
      this.partition = partition;
      byte[] row = store.get(RowKind.LINK.of(partition));
      if (row != null) {
        StateDecoder in = new StateDecoder(row);
        sent = in.number();
        processed = in.number();
        earlyInStore = in.number();
      }
    }
  }

  /** {@code maxEarlyBytes} gives how many bytes of the heap early messages may fill. */
  Sequencer(KeyValueStore<Bytes, byte[]> store, int self, LongSupplier maxEarlyBytes) {
    this.store = store;
    this.maxEarlyBytes = maxEarlyBytes;
    this.self = link(self);
  }

  /** The number of the next message to a partition. */
  long next(int destination) {
    Link link = link(destination);
    link.changed = true;
    return link.sent++;
  }

  /** Whether no message from this partition to itself is in flight, so an event needs none. */
  boolean awaitsNothingFromItself() {
    return self.processed == self.sent;
  }

  /** Passes a message on if it is next in sequence, with those that waited for it, or keeps it. */
  void receive(RepartitionMessage message, long number, Consumer<RepartitionMessage> inOrder) {
    Link link = link(message.origin());
    if (number < link.processed) {
      throw new CannotRun(
          "the repartition topic repeats what the state has had, so its offsets or topics were reset only in part; start afresh under a new stream.application_id");
    }
    if (number > link.processed) {
      link.early.put(number, message);
      earlyBytes += message.weight();
    } else {
      for (RepartitionMessage next = message; next != null; next = removeNext(link)) {
        inOrder.accept(next);
        link.processed++;
      }
    }
    link.changed = true;
    if (earlyBytes > maxEarlyBytes.getAsLong()) {
      save();
    }
  }

  void save() {
    for (Link link : links.values()) {
      if (link.changed) {
        link.early.forEach(
            (number, message) ->
                store.put(RowKind.EARLY.of(link.partition, number), message.toBytes()));
        link.earlyInStore += link.early.size();
        link.early.clear();
        link.changed = false;
        store.put(
            RowKind.LINK.of(link.partition),
            new StateEncoder(30)
                .number(link.sent)
                .number(link.processed)
                .number(link.earlyInStore)
                .toBytes());
      }
    }
    earlyBytes = 0;
  }

  private @Nullable RepartitionMessage removeNext(Link link) {
    RepartitionMessage message = link.early.remove(link.processed);
    if (message != null) {
      earlyBytes -= message.weight();
      return message;
    }
    Bytes key = RowKind.EARLY.of(link.partition, link.processed);
    byte[] row = link.earlyInStore == 0 ? null : store.get(key);
    if (row == null) {
      return null;
    }
    store.put(key, null);
    link.earlyInStore--;
    return RepartitionMessage.from(row);
  }

  private Link link(int partition) {
    return links.computeIfAbsent(partition, Link::new);
  }
}
