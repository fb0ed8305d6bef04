package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.Expiry;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import java.util.stream.Stream;

/** A sink that Lull sends to, through a transport. */
public record PushSink(Transport transport, RetryPolicy retries, Expiry expiry, boolean supersedes)
    implements SinkType {

  private static final Key<Boolean> SUPERSEDE =
      Key.of(
              "supersede",
              Kind.FLAG,
              "Of an entity's waiting events of one type, only the newest is sent.")
          .orElse("false");

  private static final int READ_AHEAD_PER_ATTEMPT = 16;

  public static final Keys KEYS = RetryPolicy.KEYS.and(Expiry.KEYS).and(SUPERSEDE);

  public PushSink(Section section, Transport transport) {
    this(transport, RetryPolicy.read(section), new Expiry(section), section.require(SUPERSEDE));
  }

  @Override
  public String target() {
    return transport.target();
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    return new PushWorker(this, new Backlog(sink, expiry, context), context);
  }

  /** How many events are read ahead, so that no attempt has to wait for the next round. */
  int readAhead() {
    return transport.concurrency() * Math.max(READ_AHEAD_PER_ATTEMPT, 2 * listSize());
  }

  /** Behind the head of a superseding sink's lane, most events are read only to be dropped. */
  Stream<Delivery> likelyToBeSent(LanePrefix lane) {
    return supersedes ? Stream.of(lane.head()) : lane.deliveries().stream();
  }

  /** The most events in one attempt. */
  int listSize() {
    return transport.batching().map(Batching::size).orElse(1);
  }

  /** How many of a lane's events are read together. */
  int depth() {
    return supersedes ? Batching.MAX_SIZE : listSize();
  }
}
