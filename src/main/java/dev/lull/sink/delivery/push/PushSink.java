package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Batching;
import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.support.config.Section;
import java.util.stream.Stream;

/** A sink that Lull sends to, through a transport. */
public record PushSink(Transport transport, QueuePolicy policy) implements SinkType {

  private static final int READ_AHEAD_PER_ATTEMPT = 16;

  public PushSink(Section section, Transport transport) {
    this(transport, QueuePolicy.read(section));
  }

  @Override
  public String target() {
    return transport.target();
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    return new PushWorker(this, new Backlog(sink, policy, context), context);
  }

  /** How many events are read ahead, so that no attempt has to wait for the next round. */
  int readAhead() {
    return transport.concurrency() * Math.max(READ_AHEAD_PER_ATTEMPT, 2 * listSize());
  }

  /** Behind the head of a superseding sink's lane, most events are read only to be dropped. */
  Stream<Delivery> likelyToBeSent(LanePrefix lane) {
    return policy.supersedes() ? Stream.of(lane.head()) : lane.deliveries().stream();
  }

  /** The most events in one attempt. */
  int listSize() {
    return transport.batching().map(Batching::size).orElse(1);
  }

  /** How many of a lane's events are read together. */
  int depth() {
    return policy.supersedes() ? LanePrefix.SUPERSEDING_DEPTH : listSize();
  }
}
