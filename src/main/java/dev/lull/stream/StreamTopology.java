package dev.lull.stream;

import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.stream.partition.Outputs;
import dev.lull.stream.partition.RulesProcessor;
import dev.lull.stream.state.BeforeCommit;
import dev.lull.stream.state.RocksDbMemory;
import dev.lull.stream.topics.Layout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * The topology and settings for Kafka Streams. There is one processor, which reads both the
 * sources' topics and the repartition topic that it writes itself. A task thus owns the same
 * partition of each, and an event that is already in its key's partition is not written again.
 */
final class StreamTopology {

  private static final String RULES = "rules";
  private static final int MAX_THREADS = 4;
  private static final int BATCH_BYTES = 128 << 10;

  private StreamTopology() {}

  @SuppressWarnings("removal") // The partitioner's only abstract method is deprecated.
  static Topology build(StreamConfig config, Layout layout, StreamMeters meters) {
    String repartition = Layout.repartitionTopic(config.settings().applicationId());
    StreamPartitioner<byte[], byte[]> byAddress =
        (topic, key, value, count) -> Optional.of(Set.of(ByteBuffer.wrap(key).getInt()));
    AtomicInteger running = new AtomicInteger();
    Topology topology =
        new Topology()
            .addSource(
                StreamTopology::timeOf,
                "from sources",
                config.sourcesByTopic().keySet().toArray(String[]::new))
            .addSource(StreamTopology::timeOf, "from partitions", repartition)
            .addProcessor(
                RULES,
                () -> new RulesProcessor(config, layout, meters, running),
                "from sources",
                "from partitions")
            .addStateStore(BeforeCommit.builder(), RULES)
            .addStateStore(store(Layout.WINDOWS), RULES)
            .addStateStore(store(Layout.IDS), RULES)
            .addSink(Outputs.TO_PARTITION, repartition, byAddress, RULES)
            .addSink(Outputs.TO_REJECTED, config.settings().rejectedTopic(), RULES);
    config
        .sinks()
        .forEach(
            sink -> topology.addSink(Outputs.toSink(sink.name()), sink.writer().topic(), RULES));
    return topology;
  }

  static Properties properties(StreamConfig config, Layout layout) {
    Map<String, Object> all =
        new HashMap<>(
            config.connection().settings(config.connection().properties().values().keySet()));
    all.put(StreamsConfig.APPLICATION_ID_CONFIG, config.settings().applicationId());
    all.put(StreamsConfig.STATE_DIR_CONFIG, config.settings().stateDir().toString());
    all.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    all.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    all.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    all.putIfAbsent(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, RocksDbMemory.class);
    all.putIfAbsent(
        StreamsConfig.NUM_STREAM_THREADS_CONFIG,
        Math.min(
            Math.min(MAX_THREADS, layout.partitions()),
            Runtime.getRuntime().availableProcessors()));
    // Deadlines are checked between polls, so polls are short and no task waits for input.
    all.putIfAbsent(StreamsConfig.POLL_MS_CONFIG, 10);
    all.putIfAbsent(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    // A dead instance's windows cannot close until its session has ended, so the session is short.
    if (all.putIfAbsent("session.timeout.ms", 10_000) == null) {
      all.putIfAbsent("heartbeat.interval.ms", 1000);
    }
    all.putIfAbsent(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
    // A state folder older than this may have missed deletions that the changelog has since
    // dropped,
    // and would release windows again that other instances have closed.
    all.putIfAbsent(
        StreamsConfig.STATE_CLEANUP_DIR_MAX_AGE_MS_CONFIG, Layout.DELETIONS_KEPT.toMillis() / 2);
    all.putIfAbsent("metadata.max.age.ms", 10_000);
    all.putIfAbsent("fetch.max.bytes", 8 << 20);
    all.putIfAbsent("batch.size", Math.min(BATCH_BYTES, layout.smallestRoom()));
    // Records are checked against the topics' limits, so the producer's must be no smaller.
    all.merge("max.request.size", layout.largestRecord(), StreamTopology::larger);
    all.merge("buffer.memory", Math.max(32L << 20, layout.largestRecord()), StreamTopology::larger);
    Properties properties = new Properties();
    properties.putAll(all);
    return properties;
  }

  /** The producers' timeout, which Streams derives from several settings and its own default. */
  static Duration transactionTimeout(StreamsConfig settings) {
    Object millis = settings.getProducerConfigs("").get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG);
    return Duration.ofMillis(Long.parseLong(String.valueOf(millis).strip()));
  }

  private static Object larger(Object written, Object needed) {
    return Long.parseLong(written.toString().strip()) > ((Number) needed).longValue()
        ? written
        : needed;
  }

  private static StoreBuilder<KeyValueStore<Bytes, byte[]>> store(String name) {
    return Stores.keyValueStoreBuilder(
        Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray());
  }

  /**
   * Clamps a record's time. Changelog records inherit it, and brokers refuse one that is negative
   * or far ahead.
   */
  private static long timeOf(ConsumerRecord<Object, Object> record, long partitionTime) {
    return Math.max(0, Math.min(record.timestamp(), System.currentTimeMillis()));
  }
}
