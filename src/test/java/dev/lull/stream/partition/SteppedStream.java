package dev.lull.stream.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.coalesce.Summary;
import dev.lull.rules.event.Event;
import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.stream.state.BeforeCommit;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.topics.Layout;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.testing.Client;
import dev.lull.testing.Timeline;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * The processors of several partitions with no broker. The test moves the clock, and messages
 * between partitions arrive in a random order that Kafka would allow.
 */
public final class SteppedStream {

  static final int MAX_BYTES = 20_000;

  private static final Properties SETTINGS = new Properties();

  final List<Task> tasks = new ArrayList<>();
  SimpleMeterRegistry registry;

  private final Random random;
  private final Map<String, List<Record<byte[], byte[]>>> written = new HashMap<>();
  private final Map<String, Queue<Record<byte[], byte[]>>> inFlight = new TreeMap<>();
  private final AtomicInteger running = new AtomicInteger();
  private Instant now = Timeline.ZERO;
  private int messages;

  final class Task {
    final Map<String, KeyValueStore<Bytes, byte[]>> stores = new HashMap<>();
    private final BeforeCommit beforeCommit = new BeforeCommit();
    private MockProcessorContext<byte[], byte[]> context;
    private RulesProcessor processor;

    private void start(int partition, StreamConfig config, Layout layout, StreamMeters meters) {
      context = new MockProcessorContext<>(SETTINGS, new TaskId(0, partition), null);
      context.setCurrentStreamTimeMs(0);
      for (String name : Layout.STORES) {
        context.addStateStore(stores.computeIfAbsent(name, this::newStore));
      }
      context.addStateStore(beforeCommit);
      processor = new RulesProcessor(config, layout, meters, running);
      processor.init(context);
    }

    private KeyValueStore<Bytes, byte[]> newStore(String name) {
      KeyValueStore<Bytes, byte[]> store =
          Stores.keyValueStoreBuilder(
                  Stores.inMemoryKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray())
              .withLoggingDisabled()
              .build();
      store.init(context.getStateStoreContext(), store);
      return store;
    }

    void receive(byte[] message) {
      process("app-events-repartition", new Record<>(null, message, 0));
    }

    private void process(String topic, Record<byte[], byte[]> record) {
      context.setCurrentSystemTimeMs(now.toEpochMilli());
      context.setRecordMetadata(topic, context.taskId().partition(), 7);
      processor.process(record);
      commitSometimes();
      collect();
    }

    private void tick() {
      context.scheduledPunctuators().forEach(p -> p.getPunctuator().punctuate(now.toEpochMilli()));
      commitSometimes();
      collect();
    }

    private void commitSometimes() {
      if (random.nextInt(4) == 0) {
        beforeCommit.flushCache();
      }
    }

    private void collect() {
      for (var forward : context.forwarded()) {
        Record<byte[], byte[]> record =
            new Record<>(forward.record().key(), forward.record().value(), 0);
        String node = forward.childName().orElseThrow();
        if (node.equals(Outputs.TO_PARTITION)) {
          String link = context.taskId().partition() + ">" + ByteBuffer.wrap(record.key()).getInt();
          inFlight.computeIfAbsent(link, first -> new ArrayDeque<>()).add(record);
          messages++;
        } else {
          written.computeIfAbsent(node, first -> new ArrayList<>()).add(record);
        }
      }
      context.resetForwards();
    }
  }

  /** {@code source} and {@code sink} are further keys of each, as they stand within braces. */
  SteppedStream(int partitions, long seed, String source, String sink) {
    this.random = new Random(seed);
    // With an odd seed, so many others share the memory that hardly a key stays in it.
    running.set(seed % 2 == 0 ? 0 : (int) (Runtime.getRuntime().maxMemory() / 16_000));
    for (int i = 0; i < partitions; i++) {
      tasks.add(new Task());
    }
    restart(source, sink);
  }

  /** With the state that it has, under these settings. */
  void restart(String source, String sink) {
    restart(source, sink, tasks);
  }

  void restart(String source, String sink, List<Task> some) {
    String yaml =
        """
        stream: {application_id: app}
        sources: {s: {type: kafka, brokers: b, topics: in, %s}}
        sinks: {out: {type: kafka, brokers: b, topic: out, %s}}
        """
            .formatted(source, sink);
    StreamConfig config = StreamConfig.read(new ConfigFile("test", yaml, Map.of()));
    Layout layout =
        new Layout(
            tasks.size(),
            new TopicLimits(
                "app-events-repartition",
                2 * MAX_BYTES + (source.contains("summarize") ? Summary.MAX_BYTES : 0),
                false),
            Map.of(
                "out", new TopicLimits("out", MAX_BYTES, false),
                "app-rejected", new TopicLimits("app-rejected", MAX_BYTES, false)));
    registry = new SimpleMeterRegistry();
    StreamMeters meters = new StreamMeters(registry, config);
    some.forEach(task -> task.start(tasks.indexOf(task), config, layout, meters));
  }

  public static String text(Event event) {
    return Json.object(
            "event_id", event.id(),
            "event_type", event.type(),
            "entity_id", event.entityId(),
            "occurred_at", event.occurredAt(),
            "data", event.data())
        .toString();
  }

  /** Each entity's events in order, without what only one of the runtimes knows. */
  public static Map<String, List<Map<String, Json>>> byEntity(
      List<Json> envelopes, boolean withTimes) {
    return envelopes.stream()
        .collect(
            Collectors.groupingBy(
                envelope -> envelope.at("entity_id").asText(),
                Collectors.mapping(
                    envelope -> {
                      Map<String, Json> members = envelope.members();
                      Map<String, Json> source = envelope.at("source").members();
                      source.remove("id");
                      members.put("source", Json.of(source));
                      members.remove("id");
                      if (!withTimes) {
                        members.remove("created_at");
                      }
                      return members;
                    },
                    Collectors.toList())));
  }

  /** Reads a record, with ' for ", and leaves its messages under way. */
  void read(int partition, String value) {
    tasks.get(partition).process("in", new Record<>(null, Client.json(value).getBytes(UTF_8), 0));
  }

  /** Reads records in partition 0, and lets them all arrive. */
  SteppedStream send(String... values) {
    for (String value : values) {
      read(0, value);
    }
    return settle();
  }

  SteppedStream settle() {
    while (!inFlight.isEmpty()) {
      deliverOne();
    }
    return this;
  }

  void deliverOne() {
    if (!inFlight.isEmpty()) {
      deliver(List.copyOf(inFlight.keySet()).get(random.nextInt(inFlight.size())));
    }
  }

  /** Lets all arrive that is now on its way from one partition to another. */
  void deliverAll(int from, int to) {
    String link = from + ">" + to;
    for (int left = inFlight.get(link).size(); left > 0; left--) {
      deliver(link);
    }
  }

  boolean isInFlight(int from, int to) {
    return inFlight.containsKey(from + ">" + to);
  }

  private void deliver(String link) {
    Record<byte[], byte[]> record = inFlight.get(link).remove();
    inFlight.values().removeIf(Queue::isEmpty);
    tasks.get(ByteBuffer.wrap(record.key()).getInt()).receive(record.value());
  }

  /** Runs until this time, a second at a time. */
  SteppedStream at(double seconds) {
    Instant until = Timeline.at(seconds);
    while (now.isBefore(until)) {
      now = now.plusSeconds(1).isBefore(until) ? now.plusSeconds(1) : until;
      tasks.forEach(Task::tick);
    }
    return this;
  }

  /** Does nothing until this time. */
  SteppedStream downUntil(double seconds) {
    now = Timeline.at(seconds);
    tick();
    return this;
  }

  void tick() {
    tasks.forEach(Task::tick);
  }

  List<Json> released() {
    return values(Outputs.toSink("out"));
  }

  List<Json> rejected() {
    return values(Outputs.TO_REJECTED);
  }

  int messages() {
    return messages;
  }

  long rows(String store, RowKind kind) {
    long count = 0;
    for (Task task : tasks) {
      task.beforeCommit.flushCache();
      try (var rows = task.stores.get(store).range(kind.first(), kind.last())) {
        for (; rows.hasNext(); rows.next()) {
          count++;
        }
      }
    }
    return count;
  }

  private List<Json> values(String node) {
    return written.getOrDefault(node, List.of()).stream()
        .map(record -> JsonReader.parse(new String(record.value(), UTF_8)))
        .toList();
  }
}
