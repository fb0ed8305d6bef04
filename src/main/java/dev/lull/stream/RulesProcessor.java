package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** One partition's work: Streams calls it for each record, and as time passes. */
final class RulesProcessor implements Processor<byte[], byte[], byte[], byte[]> {

  private static final Duration TICK = Duration.ofMillis(10);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);

  /** How long one tick may close windows, so that a backlog of them holds up no commit. */
  private static final Duration CLOSING_BUDGET = Duration.ofMillis(50);

  /** The heap for all partitions' recent keys. Early messages get half as much again. */
  private static final long CACHE_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final StreamConfig config;
  private final Layout layout;
  private final StreamMeters meters;
  private final Map<String, List<StreamConfig.Source>> sourcesByTopic;
  private final AtomicInteger running;
  private @Nullable Parts parts;
  private boolean announced;

  private record Parts(
      ProcessorContext<byte[], byte[]> context,
      PartitionWindows windows,
      Dispatch dispatch,
      RuleVersions versions,
      Tally tally) {}

  /** {@code running} counts the partitions of this instance, which share the memory for keys. */
  RulesProcessor(StreamConfig config, Layout layout, StreamMeters meters, AtomicInteger running) {
    this.running = running;
    this.config = config;
    this.layout = layout;
    this.meters = meters;
    this.sourcesByTopic = config.sourcesByTopic();
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    BeforeCommit beforeCommit = context.getStateStore(BeforeCommit.NAME);
    // A task that resumes has kept its stores, and they must hold all that it did.
    beforeCommit.flushCache();
    KeyValueStore<Bytes, byte[]> store = context.getStateStore(Layout.WINDOWS);
    List<SourceRules> rules = config.sources().stream().map(StreamConfig.Source::rules).toList();
    Uptime uptime = new Uptime(store, layout.partitions());
    RuleVersions versions = new RuleVersions(store, rules, meters);
    int self = context.taskId().partition();
    LongSupplier room = () -> CACHE_BYTES / running.get();
    KeyRows keys = new KeyRows(store, versions, uptime, room);
    Sequencer sequencer = new Sequencer(store, self, () -> room.getAsLong() / 2);
    SeenIdStore ids = new SeenIdStore(context.getStateStore(Layout.IDS));
    Outputs outputs = new Outputs(context, config, layout, meters);
    Tally tally = new Tally(meters);
    Partitioning partitioning = new Partitioning(layout.partitions());
    PartitionWindows windows =
        new PartitionWindows(keys, outputs, tally, group -> partitioning.ofHash(group) == self);
    MovedWindows moved = new MovedWindows(store, keys, windows);
    Dispatch dispatch =
        new Dispatch(self, rules, layout, sequencer, ids, windows, moved, outputs, tally);
    parts = new Parts(context, windows, dispatch, versions, tally);
    announced = false;
    running.incrementAndGet();
    beforeCommit.run(
        () -> {
          keys.save();
          sequencer.save();
        });
    context.schedule(
        TICK,
        PunctuationType.WALL_CLOCK_TIME,
        millis -> {
          closeDue(Instant.ofEpochMilli(millis));
          tally.publish();
        });
    context.schedule(
        SWEEP_EVERY,
        PunctuationType.WALL_CLOCK_TIME,
        millis -> {
          ids.sweep(Instant.ofEpochMilli(millis));
          keys.sweep(Instant.ofEpochMilli(millis));
        });
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Parts ready = requireNonNull(parts);
    Instant now = Instant.ofEpochMilli(ready.context.currentSystemTimeMs());
    catchUp(now);
    RecordMetadata place = ready.context.recordMetadata().orElseThrow();
    List<StreamConfig.Source> sources = sourcesByTopic.get(place.topic());
    if (sources == null) {
      ready.dispatch.receive(RepartitionMessage.from(record.value()), now);
      return;
    }
    for (StreamConfig.Source source : sources) {
      for (Incoming incoming : source.kafka().reader().read(asConsumed(record, place))) {
        ready.dispatch.send(source.rules(), source.screen().apply(incoming), now);
      }
    }
  }

  @Override
  public void close() {
    if (parts != null) {
      parts.versions.close();
      parts.tally.publish();
      running.decrementAndGet();
      parts = null;
    }
  }

  private void closeDue(Instant now) {
    long started = System.nanoTime();
    boolean more = true;
    while (more && System.nanoTime() - started < CLOSING_BUDGET.toNanos()) {
      more = catchUp(now);
    }
  }

  /** Does some of what must come before an event at this time, and says whether there is more. */
  private boolean catchUp(Instant now) {
    Parts ready = requireNonNull(parts);
    boolean more = ready.windows.closeSomeDue(now);
    if (!announced) {
      announced = true;
      ready.dispatch.announceEdits(now);
    }
    return more;
  }

  private static ConsumerRecord<byte[], byte[]> asConsumed(
      Record<byte[], byte[]> record, RecordMetadata place) {
    return new ConsumerRecord<>(
        place.topic(),
        place.partition(),
        place.offset(),
        record.timestamp(),
        TimestampType.CREATE_TIME,
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        record.key(),
        record.value(),
        record.headers(),
        Optional.empty());
  }
}
