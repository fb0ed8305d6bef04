package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.assertj.core.util.Files;
import org.springframework.util.FileSystemUtils;

/** A test's own clients of a broker. */
public final class TestKafka implements AutoCloseable {

  private static final AtomicInteger names = new AtomicInteger();

  private final String brokers;
  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  /** The one broker of this process, which starts when it is first needed. */
  private static final class Shared {
    static final int SASL_PORT = Ports.free();
    static final Path FOLDER = Files.newTemporaryFolder().toPath();
    static final TestKafka KAFKA = start();

    private static TestKafka start() {
      try {

        int port = Ports.free();
        KafkaRaftServer server = Broker.start(FOLDER, port, SASL_PORT, Ports.free());
        Runnable stop =
            () -> {
              server.shutdown();
              FileSystemUtils.deleteRecursively(FOLDER.toFile());
            };
        Runtime.getRuntime().addShutdownHook(new Thread(stop));
        return new TestKafka("127.0.0.1:" + port);
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  public TestKafka(String brokers) {
    this.brokers = brokers;
    this.admin = Admin.create(Map.of("bootstrap.servers", brokers));
    this.producer = producer(Map.of());
  }

  public static TestKafka shared() {
    return Shared.KAFKA;
  }

  /** The keys of a source or sink that reaches the shared broker with TLS and a password. */
  public static String secured(String password) {
    return overTls(
        """
        sasl.mechanism: PLAIN
        sasl.jaas.config: >-
          org.apache.kafka.common.security.plain.PlainLoginModule required
          username="%s" password="%s";
        """
            .formatted(Broker.USER, password));
  }

  /** The keys of a source or sink that reaches the shared broker with TLS and these properties. */
  public static String overTls(String login) {
    return """
        brokers: 127.0.0.1:%d
        properties:
          security.protocol: SASL_SSL
          ssl.truststore.type: PEM
          ssl.truststore.location: %s
        """
            .formatted(Shared.SASL_PORT, Shared.FOLDER.resolve("ca.pem"))
        + login.indent(2);
  }

  public static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public String brokers() {
    return brokers;
  }

  public Admin admin() {
    return admin;
  }

  public String newTopic(int partitions) {
    return newTopic(partitions, Map.of());
  }

  public String newTopic(int partitions, Map<String, String> settings) {
    return create("topic-" + names.incrementAndGet(), partitions, settings);
  }

  /** Returns once the topic can be written to. */
  public String create(String topic, int partitions, Map<String, String> settings) {
    await(
        admin
            .createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
            .all());
    Wait.until(
        () -> {
          try {
            admin
                .listOffsets(Map.of(new TopicPartition(topic, partitions - 1), OffsetSpec.latest()))
                .all()
                .get();
          } catch (Exception notYet) {
            throw new AssertionError(notYet);
          }
        });
    return topic;
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", brokers);
    all.putIfAbsent("metadata.max.age.ms", 500);
    return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Writes values to a partition, with ' for ". */
  public void send(String topic, int partition, String... values) {
    List<Future<?>> sent = new ArrayList<>();
    for (String value : values) {
      byte[] bytes = Client.json(value).getBytes(UTF_8);
      sent.add(producer.send(new ProducerRecord<>(topic, partition, null, bytes)));
    }
    sent.forEach(TestKafka::await);
  }

  public void send(ProducerRecord<byte[], byte[]> record) {
    await(producer.send(record));
  }

  /** A reader of a topic's committed records, from its start. */
  public KafkaConsumer<String, String> consumer(String topic) {
    var consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                brokers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                20,
                "max.poll.records",
                10_000),
            new StringDeserializer(),
            new StringDeserializer());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList());
    return consumer;
  }

  /** Visits all that is committed now. */
  public void forEach(String topic, Consumer<ConsumerRecord<String, String>> visitor) {
    try (var consumer = consumer(topic)) {
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      while (ends.keySet().stream().anyMatch(at -> consumer.position(at) < ends.get(at))) {
        consumer.poll(Duration.ofMillis(50)).forEach(visitor);
      }
    }
  }

  public List<ConsumerRecord<String, String>> read(String topic) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    forEach(topic, records::add);
    return records;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
