package dev.lull.stream;

import static dev.lull.testing.TestKafka.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.stream.topics.Layout;
import dev.lull.testing.Program;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.springframework.util.FileSystemUtils;

/**
 * What bench/kafka runs. Each case works off a backlog on one broker, in a fresh JVM with a 512 MB
 * heap. Its rate is taken after a warm-up, from what it has committed.
 */
public final class KafkaBenchmark {

  /** For Lull and its peer alike. A backlog gains from more than the 100 ms that is the default. */
  static final int COMMIT_MILLIS = Integer.getInteger("commit", 1000);

  private static final List<String> CASES =
      List.of(
          "sessions-rocksdb",
          "sessions-rocksdb-uncached",
          "sessions-memory",
          "stream",
          "stream-twice",
          "stream-unkeyed",
          "stream-ids",
          "million",
          "gateway-kafka",
          "gateway-http");
  private static final long EVENTS = Long.getLong("events", 8_000_000);

  /** Long, because on few cores the JIT compiler needs half a minute for Kafka Streams. */
  private static final Duration WARM_UP = Duration.ofSeconds(Integer.getInteger("warm", 35));

  private static final Duration MEASURED = Duration.ofSeconds(Integer.getInteger("seconds", 10));
  private static final Bursts BURSTS = new Bursts(10, false);
  private static final String DEBOUNCE =
      "{match: '*', strategy: debounce, window: %dms, time: event}".formatted(Bursts.WINDOW_MILLIS);

  private final Path folder;
  private final TestKafka kafka;
  private final Map<List<Object>, String> filled = new HashMap<>();

  private KafkaBenchmark(Path folder, TestKafka kafka) {
    this.folder = folder;
    this.kafka = kafka;
  }

  /** Takes the names of cases, or runs them all. */
  public static void main(String[] names) throws Exception {
    if (!CASES.containsAll(List.of(names))) {
      throw new IllegalArgumentException("the cases are " + CASES);
    }
    Path folder = Files.createTempDirectory("lull-kafka-bench");
    try (BrokerProcess broker = new BrokerProcess(folder)) {
      KafkaBenchmark benchmark = new KafkaBenchmark(folder, broker.clients());
      for (String name : names.length == 0 ? CASES : List.of(names)) {
        System.out.printf("%-26s %s%n", name, benchmark.run(name));
      }
    } finally {
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      FileSystemUtils.deleteRecursively(folder);
    }
  }

  private String run(String name) throws Exception {
    return switch (name) {
      case "stream" -> stream(input(BURSTS, EVENTS, true), 1);
      case "stream-twice" -> stream(input(BURSTS, EVENTS, true), 2);
      case "stream-unkeyed" -> stream(input(BURSTS, EVENTS / 2, false), 1);
      case "stream-ids" -> stream(input(new Bursts(10, true), EVENTS / 3, true), 1);
      case "million" -> million();
      case "gateway-kafka" -> gatewayFromKafka();
      case "gateway-http" -> gatewayFromHttp();
      default -> sessions(name.substring("sessions-".length()));
    };
  }

  private String input(Bursts bursts, long count, boolean keyed) {
    return filled.computeIfAbsent(
        List.of(bursts, count, keyed), first -> bursts.fill(kafka, count, keyed));
  }

  private String sessions(String store) throws Exception {
    String in = input(BURSTS, EVENTS, true);
    String out = kafka.newTopic(Bursts.PARTITIONS);
    Program peer =
        new Program(
            folder,
            Map.of(),
            Jvm.command(
                Jvm.CLASS_PATH,
                SessionWindowsPeer.class,
                "-Xmx512m",
                kafka.brokers(),
                in,
                out,
                folder.resolve(out),
                store));
    try {
      return rate(() -> done(out, in), size(in)) + folded(out, in);
    } finally {
      peer.kill();
    }
  }

  private String stream(String in, int count) throws Exception {
    String out = kafka.newTopic(Bursts.PARTITIONS);
    int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / count);
    String yaml = streamConfig(in, out, DEBOUNCE, threads);
    List<LullProcess> instances = new ArrayList<>();
    try {
      IntStream.range(0, count)
          .forEach(i -> instances.add(new LullProcess(folder, "stream", yaml)));
      instances.forEach(LullProcess::awaitHealthy);
      return rate(() -> done(out, in), size(in)) + folded(out, in);
    } finally {
      instances.forEach(instance -> instance.program.kill());
    }
  }

  private String million() {
    int count = Integer.getInteger("windows", 1_000_000);
    String in = input(new Bursts(1, false), count, true);
    String out = kafka.newTopic(Bursts.PARTITIONS);
    String yaml = streamConfig(in, out, "{match: '*', strategy: debounce, window: 1h}", 2);
    long started = System.nanoTime();
    String opened;
    try (LullProcess first = new LullProcess(folder, "stream", yaml)) {
      awaitWindows(first, count);
      Wait.until(() -> assertThat(done(out, in)).isEqualTo(count));
      opened = "opened in %.1f s".formatted(secondsSince(started));
    }
    started = System.nanoTime();
    try (LullProcess second = new LullProcess(folder, "stream", yaml)) {
      awaitWindows(second, count);
      return "%s; a new instance ran %.1f s after its start, with %.0f MB of heap in use"
          .formatted(
              opened,
              secondsSince(started),
              second.sum("jvm_memory_used_bytes{area=\"heap\"") / (1 << 20));
    }
  }

  private String gatewayFromKafka() throws Exception {
    String in = input(BURSTS, EVENTS / 3, true);
    String yaml =
        "sources: {s: {type: kafka, brokers: '%s', topics: %s, coalesce: %s}}"
            .formatted(kafka.brokers(), in, DEBOUNCE);
    try (LullProcess gateway = new LullProcess(folder, "serve", yaml).awaitHealthy()) {
      return rate(() -> (long) gateway.sum("lull_events_received_total"), size(in));
    }
  }

  /** The same events, a thousand to a request, on four connections. */
  private String gatewayFromHttp() throws Exception {
    String yaml = "sources: {s: {type: http, token: t, coalesce: %s}}".formatted(DEBOUNCE);
    AtomicLong next = new AtomicLong();
    AtomicBoolean sending = new AtomicBoolean(true);
    try (LullProcess gateway = new LullProcess(folder, "serve", yaml).awaitHealthy()) {
      Runnable post =
          () -> {
            while (sending.get()) {
              long first = next.getAndAdd(1000);
              gateway.post(
                  "/ingest/s?token=t",
                  LongStream.range(first, first + 1000)
                      .mapToObj(BURSTS::event)
                      .collect(Collectors.joining("\n")));
            }
          };
      List<Thread> senders = IntStream.range(0, 4).mapToObj(i -> new Thread(post)).toList();
      senders.forEach(Thread::start);
      try {
        return rate(() -> (long) gateway.sum("lull_events_received_total"), Long.MAX_VALUE);
      } finally {
        sending.set(false);
        for (Thread sender : senders) {
          sender.join();
        }
      }
    }
  }

  private String streamConfig(String in, String out, String rule, int threads) {
    return """
        stream:
          application_id: %3$s
          properties: {commit.interval.ms: %5$d, num.stream.threads: %6$d}
        sources: {kafka: {brokers: "%1$s", topics: %2$s, coalesce: %4$s}}
        sinks: {kafka: {brokers: "%1$s", topic: %3$s}}
        """
        .formatted(kafka.brokers(), in, out, rule, COMMIT_MILLIS, threads);
  }

  /** The slope of a straight line through the samples, since commits make progress a staircase. */
  private static String rate(LongSupplier progress, long total) throws InterruptedException {
    Wait.until(() -> assertThat(progress.getAsLong()).isPositive());
    long warm = System.nanoTime() + WARM_UP.toNanos();
    while (System.nanoTime() - warm < 0 && progress.getAsLong() < 0.55 * total) {
      Thread.sleep(500);
    }
    long started = System.nanoTime();
    List<double[]> samples = new ArrayList<>();
    for (long done; (done = progress.getAsLong()) < 0.9 * total; Thread.sleep(200)) {
      samples.add(new double[] {secondsSince(started), (double) done});
      if (secondsSince(started) > MEASURED.toSeconds()) {
        break;
      }
    }
    if (secondsSince(started) < 3) {
      return "ran out of events; raise -Devents";
    }
    double time = samples.stream().mapToDouble(at -> at[0]).average().orElseThrow();
    double slope =
        samples.stream().mapToDouble(at -> (at[0] - time) * at[1]).sum()
            / samples.stream().mapToDouble(at -> (at[0] - time) * (at[0] - time)).sum();
    return "%,9.0f events/s over %.0f s".formatted(slope, secondsSince(started));
  }

  /** Shows that a case did the work: about ten events go in for each that comes out. */
  private String folded(String out, String in) {
    return "; %,d in and %,d out so far".formatted(done(out, in), size(out));
  }

  /** The input that a group has committed, less what still waits in its repartition topic. */
  private long done(String group, String in) {
    long done = 0;
    Map<TopicPartition, OffsetAndMetadata> committed =
        await(kafka.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    for (OffsetAndMetadata offset : committed.values()) {
      done += offset.offset();
    }
    boolean repartitions = committed.keySet().stream().anyMatch(at -> !at.topic().equals(in));
    return repartitions ? done - size(Layout.repartitionTopic(group)) : done;
  }

  private long size(String topic) {
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    IntStream.range(0, Bursts.PARTITIONS)
        .forEach(partition -> ends.put(new TopicPartition(topic, partition), OffsetSpec.latest()));
    return await(kafka.admin().listOffsets(ends).all()).values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  private static void awaitWindows(LullProcess instance, int count) {
    Wait.until(
        Duration.ofMinutes(3),
        () -> {
          Thread.sleep(200);
          assertThat(instance.sum("lull_open_windows")).isEqualTo(count);
          assertThat(instance.sum("lull_stream_running")).isOne();
        });
  }

  private static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
