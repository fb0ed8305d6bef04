package dev.lull.stream;

import dev.lull.stream.state.RocksDbMemory;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.state.Stores;

/**
 * Debounce as Kafka Streams itself offers it, for the benchmark. It is given every advantage: it
 * takes key and time from the record, never parses a value, and does not repartition.
 */
public final class SessionWindowsPeer {

  private SessionWindowsPeer() {}

  /**
   * Takes brokers, input, output, state folder, and the store: rocksdb, rocksdb-uncached or memory.
   */
  public static void main(String[] arguments) {
    Duration gap = Duration.ofMillis(Bursts.WINDOW_MILLIS);
    // No longer than a session needs, so that few are kept and searched.
    Duration retention = gap.plusSeconds(1);
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(arguments[1], Consumed.with(Serdes.String(), Serdes.ByteArray()))
        .groupByKey()
        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(gap))
        .reduce(
            (earlier, later) -> later,
            Materialized.<String, byte[]>as(
                    arguments[4].startsWith("memory")
                        ? Stores.inMemorySessionStore("sessions", retention)
                        : Stores.persistentSessionStore("sessions", retention))
                .withKeySerde(Serdes.String())
                .withValueSerde(Serdes.ByteArray()))
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream((window, value) -> window.key())
        .filter((key, value) -> value != null)
        .to(arguments[2], Produced.with(Serdes.String(), Serdes.ByteArray()));
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("application.id", arguments[2]);
    settings.put("state.dir", arguments[3]);
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("commit.interval.ms", KafkaBenchmark.COMMIT_MILLIS);
    settings.put("num.stream.threads", Runtime.getRuntime().availableProcessors());
    settings.put("statestore.cache.max.bytes", arguments[4].endsWith("uncached") ? 0 : 64 << 20);
    settings.put("rocksdb.config.setter", RocksDbMemory.class);
    settings.put("batch.size", 128 << 10);
    settings.put("fetch.max.bytes", 8 << 20);
    new KafkaStreams(builder.build(), settings).start();
  }
}
