package dev.lull.stream.partition;

import dev.lull.stream.config.CannotRun;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.state.StateDecoder;
import dev.lull.stream.state.StateEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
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

    /** The early messages that are not in the store, by number. */
    final Map<Long, RepartitionMessage> early = new HashMap<>();

    long sent;
    long processed;
    long pagesInStore;
    boolean changed;

    Link(int partition) {
      this.partition = partition;
      byte[] row = store.get(RowKind.LINK.of(partition));
      if (row != null) {
        StateDecoder in = new StateDecoder(row);
        sent = in.number();
        processed = in.number();
        pagesInStore = in.number();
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
  void receive(RepartitionMessage message, Consumer<RepartitionMessage> inOrder) {
    long number = message.number();
    Link link = link(message.origin());
    if (number < link.processed) {
      throw new CannotRun(
          "the repartition topic repeats what the state has had, so its offsets or topics were reset only in part; start afresh under a new stream.application_id");
    }
    if (number > link.processed) {
      keep(link, message);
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
        writePages(link);
        link.changed = false;
        store.put(
            RowKind.LINK.of(link.partition),
            new StateEncoder(30)
                .number(link.sent)
                .number(link.processed)
                .number(link.pagesInStore)
                .toBytes());
      }
    }
    earlyBytes = 0;
  }

  private void keep(Link link, RepartitionMessage message) {
    link.early.put(message.number(), message);
    earlyBytes += message.weight();
  }

  private @Nullable RepartitionMessage removeNext(Link link) {
    if (link.pagesInStore > 0 && !link.early.containsKey(link.processed)) {
      takePage(link);
    }
    RepartitionMessage message = link.early.remove(link.processed);
    if (message != null) {
      earlyBytes -= message.weight();
    }
    return message;
  }

  /** A page is stored under its lowest number, which is the first that will be asked for. */
  private void writePages(Link link) {
    TreeMap<Long, MessagePage> pages = new TreeMap<>();
    new TreeMap<>(link.early)
        .forEach(
            (number, message) -> {
              byte[] bytes = message.toBytes();
              if (pages.isEmpty() || !pages.lastEntry().getValue().hasRoomFor(bytes)) {
                pages.put(number, new MessagePage());
              }
              pages.lastEntry().getValue().add(bytes);
            });
    pages.forEach(
        (first, page) -> store.put(RowKind.EARLY.of(link.partition, first), page.toBytes()));
    link.pagesInStore += pages.size();
    link.early.clear();
  }

  /** Moves the page that begins with the next number, if there is one, back into memory. */
  private void takePage(Link link) {
    Bytes key = RowKind.EARLY.of(link.partition, link.processed);
    byte[] page = store.get(key);
    if (page != null) {
      store.put(key, null);
      link.pagesInStore--;
      MessagePage.read(page).forEach(message -> keep(link, message));
    }
  }

  private Link link(int partition) {
    return links.computeIfAbsent(partition, Link::new);
  }
}
