package dev.lull.stream.partition;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Incoming;
import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.PartitionCounts;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.stream.state.BeforeCommit;
import dev.lull.stream.state.KeyRows;
import dev.lull.stream.state.RuleVersions;
import dev.lull.stream.state.SeenIdStore;
import dev.lull.stream.state.Uptime;
import dev.lull.stream.state.WatchedRows;
import dev.lull.stream.topics.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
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
public final class RulesProcessor implements Processor<byte[], byte[], byte[], byte[]> {

  private static final Duration TICK = Duration.ofMillis(10);
  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);

  /** How long one tick may close windows, so that a backlog of them holds up no commit. */
  private static final Duration CLOSING_BUDGET = Duration.ofMillis(50);

  /** The heap for all partitions' cached keys. Out-of-order messages get half as much on top. */
  private static final long CACHE_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final StreamConfig config;
  private final Layout layout;
  private final StreamMeters meters;
  private final Map<String, List<StreamConfig.Source>> sourcesByTopic;
  private final AtomicInteger running;
  private @Nullable Components components;
  private boolean announced;

  private record Components(
      ProcessorContext<byte[], byte[]> context,
      PartitionWindows windows,
      PartitionWatches watches,
      PartitionRouter router,
      RuleVersions versions,
      PartitionCounts counts) {}

  /** {@code running} counts the partitions of this instance, which share the memory for keys. */
  public RulesProcessor(
      StreamConfig config, Layout layout, StreamMeters meters, AtomicInteger running) {
    this.running = running;
    this.config = config;
    this.layout = layout;
    this.meters = meters;
    this.sourcesByTopic = config.sourcesByTopic();
  }

  @Override
  public void init(ProcessorContext<byte[], byte[]> context) {
    BeforeCommit beforeCommit = context.getStateStore(BeforeCommit.NAME);
    // A task that resumes keeps its stores, so its former processor's changes are saved first.
    beforeCommit.flushCache();
    KeyValueStore<Bytes, byte[]> store = context.getStateStore(Layout.WINDOWS);
    List<SourceRules> rules = config.sources().stream().map(StreamConfig.Source::rules).toList();
    Uptime uptime = new Uptime(store, layout.partitions());
    RuleVersions versions = new RuleVersions(store, rules, meters);
    int self = context.taskId().partition();
    LongSupplier cacheBytes = () -> CACHE_BYTES / running.get();
    KeyRows keys = new KeyRows(store, versions, uptime, cacheBytes);
    Sequencer sequencer = new Sequencer(store, self, () -> cacheBytes.getAsLong() / 2);
    SeenIdStore ids = new SeenIdStore(context.getStateStore(Layout.IDS));
    Outputs outputs = new Outputs(context, config, layout, meters);
    PartitionCounts counts = new PartitionCounts(meters);
    Partitioning partitioning = new Partitioning(layout.partitions());
    IntPredicate ownsGroup = group -> partitioning.ofHash(group) == self;
    PartitionWindows windows = new PartitionWindows(keys, outputs, counts, ownsGroup);
    WatchedRows watched =
        new WatchedRows(
            store, rules.stream().flatMap(source -> source.watches().stream()).toList(), uptime);
    PartitionWatches watches = new PartitionWatches(watched, outputs, counts, ownsGroup);
    MovedWindows moved = new MovedWindows(store, keys, windows);
    PartitionRouter router =
        new PartitionRouter(
            self, rules, layout, sequencer, ids, windows, watches, moved, outputs, counts);
    components = new Components(context, windows, watches, router, versions, counts);
    announced = false;
    running.incrementAndGet();
    beforeCommit.run(
        () -> {
          keys.save();
          watched.save();
          sequencer.save();
        });
    context.schedule(
        TICK,
        PunctuationType.WALL_CLOCK_TIME,
        millis -> {
          closeDue(Instant.ofEpochMilli(millis));
          counts.publish();
        });
    context.schedule(
        SWEEP_EVERY,
        PunctuationType.WALL_CLOCK_TIME,
        millis -> {
          ids.sweep(Instant.ofEpochMilli(millis));
          keys.sweep(Instant.ofEpochMilli(millis));
          watched.sweep(Instant.ofEpochMilli(millis));
        });
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Components ready = requireNonNull(components);
    Instant now = Instant.ofEpochMilli(ready.context.currentSystemTimeMs());
    catchUp(now);
    RecordMetadata place = ready.context.recordMetadata().orElseThrow();
    List<StreamConfig.Source> sources = sourcesByTopic.get(place.topic());
    if (sources == null) {
      ready.router.receive(RepartitionMessage.from(record.value()), now);
      return;
    }
    for (StreamConfig.Source source : sources) {
      for (Incoming incoming : source.kafka().reader().read(asConsumed(record, place))) {
        ready.router.send(source.rules(), source.dropAndRedact().apply(incoming), now);
      }
    }
  }

  @Override
  public void close() {
    if (components != null) {
      components.versions.close();
      components.counts.publish();
      running.decrementAndGet();
      components = null;
    }
  }

  private void closeDue(Instant now) {
    long started = System.nanoTime();
    boolean more = true;
    while (more && System.nanoTime() - started < CLOSING_BUDGET.toNanos()) {
      more = catchUp(now);
    }
  }

  /** Passes some due deadlines and applies any edit. Returns whether more deadlines may be due. */
  private boolean catchUp(Instant now) {
    Components ready = requireNonNull(components);
    boolean more = ready.windows.closeSomeDue(now);
    if (!announced) {
      announced = true;
      ready.watches.start(now);
      ready.router.announceEdits(now);
    }
    return ready.watches.expireSomeDue(now) || more;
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
