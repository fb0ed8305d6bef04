package dev.lull.stream;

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
  private final LongSupplier room;
  private long earlyBytes;

  /** What has gone to one partition and come from it. */
  private final class Link {
    final int partition;

    /** Most early messages have their turn before the next commit, and are never written. */
    final Map<Long, RepartitionMessage> early = new HashMap<>();

    long sent;
    long taken;
    long earlyInStore;
    boolean changed;

    Link(int partition) {
      this.partition = partition;
      byte[] row = store.get(RowKind.LINK.of(partition));
      if (row != null) {
        StateDecoder in = new StateDecoder(row);
        sent = in.number();
        taken = in.number();
        earlyInStore = in.number();
      }
    }
  }

  /** {@code room} gives how many bytes of the heap early messages may fill. */
  Sequencer(KeyValueStore<Bytes, byte[]> store, int self, LongSupplier room) {
    this.store = store;
    this.room = room;
    this.self = link(self);
  }

  /** The number of the next message to a partition. */
  long next(int destination) {
    Link link = link(destination);
    link.changed = true;
    return link.sent++;
  }

  /** Whether this partition has had all that it sent to itself, so that an event may skip ahead. */
  boolean awaitsNothingFromItself() {
    return self.taken == self.sent;
  }

  /** Hands on a message once it is its turn, and then those that waited for it. */
  void take(RepartitionMessage message, long number, Consumer<RepartitionMessage> inOrder) {
    Link link = link(message.origin());
    if (number < link.taken) {
      throw new CannotRun(
          "the repartition topic repeats what the state has had, so its offsets or topics were reset only in part; start afresh under a new stream.application_id");
    }
    if (number > link.taken) {
      link.early.put(number, message);
      earlyBytes += message.weight();
    } else {
      for (RepartitionMessage next = message; next != null; next = removeNext(link)) {
        inOrder.accept(next);
        link.taken++;
      }
    }
    link.changed = true;
    if (earlyBytes > room.getAsLong()) {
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
                .number(link.taken)
                .number(link.earlyInStore)
                .toBytes());
      }
    }
    earlyBytes = 0;
  }

  private @Nullable RepartitionMessage removeNext(Link link) {
    RepartitionMessage message = link.early.remove(link.taken);
    if (message != null) {
      earlyBytes -= message.weight();
      return message;
    }
    Bytes key = RowKind.EARLY.of(link.partition, link.taken);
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
