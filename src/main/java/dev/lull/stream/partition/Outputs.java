package dev.lull.stream.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.kafka.RecordWriter;
import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.stream.topics.Layout;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.text.InvalidInputException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Writes a partition's records: to the sinks, to the rejected topic, and to other partitions. */
public final class Outputs {

  /** The names of the topology's sink nodes. */
  public static final String TO_PARTITION = "to partition";

  public static final String TO_REJECTED = "to rejected";

  private final ProcessorContext<byte[], byte[]> context;
  private final List<Target> targets;
  private final TopicLimits rejected;
  private final StreamMeters meters;

  private record Target(StreamConfig.Sink sink, String node, TopicLimits limits) {}

  Outputs(
      ProcessorContext<byte[], byte[]> context,
      StreamConfig config,
      Layout layout,
      StreamMeters meters) {
    this.context = context;
    this.targets =
        config.sinks().stream()
            .map(
                sink ->
                    new Target(sink, toSink(sink.name()), layout.limitsOf(sink.writer().topic())))
            .toList();
    this.rejected = layout.limitsOf(config.settings().rejectedTopic());
    this.meters = meters;
  }

  public static String toSink(String name) {
    return "to sink " + name;
  }

  void release(Envelope envelope) {
    for (Target target : targets) {
      String name = target.sink.name();
      RecordWriter.Written record;
      try {
        if (!target.sink.filter().takes(envelope)) {
          continue;
        }
        record = target.sink.writer().write(envelope, target.limits);
      } catch (InvalidInputException e) {
        String reason = String.valueOf(e.getMessage());
        String rule = requireNonNullElse(envelope.rule(), "");
        reject(envelope.source(), rule, name, reason, envelope.event(), envelope.createdAt());
        meters.delivered(name, DeliveryOutcome.DEAD);
        continue;
      }
      context.forward(
          new Record<>(
              record.key(),
              record.value(),
              envelope.createdAt().toEpochMilli(),
              new RecordHeaders(record.headers())),
          target.node);
      meters.delivered(name, DeliveryOutcome.DELIVERED);
    }
  }

  void reject(
      String source, String rule, @Nullable String sink, String reason, Event event, Instant now) {
    byte[] key = Event.newId().getBytes(UTF_8);
    for (byte[] value : Rejections.values(source, rule, sink, reason, event, now, rejected)) {
      context.forward(new Record<>(key, value, now.toEpochMilli()), TO_REJECTED);
    }
    meters.noteRejection(rejected.topic());
  }

  /**
   * Sends a message to a partition, whose number is the record's key. A task reads the record with
   * the oldest time first, so using the stream's time puts such messages ahead of new events.
   */
  void send(int partition, RepartitionMessage message) {
    byte[] address = ByteBuffer.allocate(Integer.BYTES).putInt(partition).array();
    context.forward(
        new Record<>(address, message.toBytes(), context.currentStreamTimeMs()), TO_PARTITION);
  }
}
