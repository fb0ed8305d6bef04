package dev.lull.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.kafka.RecordWriter;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Writes a partition's records: to the sinks, to the rejected topic, and to other partitions. */
final class Outputs {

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
                    new Target(
                        sink,
                        StreamTopology.toSink(sink.name()),
                        layout.limitsOf(sink.writer().topic())))
            .toList();
    this.rejected = layout.limitsOf(config.settings().rejectedTopic());
    this.meters = meters;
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
          new Record<>(record.key(), record.value(), envelope.createdAt().toEpochMilli()),
          target.node);
      meters.delivered(name, DeliveryOutcome.DELIVERED);
    }
  }

  void reject(
      String source, String rule, @Nullable String sink, String reason, Event event, Instant now) {
    byte[] key = Event.newId().getBytes(UTF_8);
    for (byte[] value : Rejections.values(source, rule, sink, reason, event, now, rejected)) {
      context.forward(new Record<>(key, value, now.toEpochMilli()), StreamTopology.TO_REJECTED);
    }
    meters.noteRejection(rejected.topic());
  }

  /** A task takes the record with the oldest time first, so events under way go before new ones. */
  void pass(int partition, RepartitionMessage message) {
    context.forward(
        new Record<>(
            StreamTopology.addressOf(partition), message.toBytes(), context.currentStreamTimeMs()),
        StreamTopology.TO_PARTITION);
  }
}
