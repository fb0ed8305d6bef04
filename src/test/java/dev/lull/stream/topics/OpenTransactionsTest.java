package dev.lull.stream.topics;

import static dev.lull.testing.TestKafka.await;
import static dev.lull.testing.Timeline.at;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.kafka.ClientProperties;
import dev.lull.support.kafka.KafkaConnection;
import dev.lull.support.kafka.Topics;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class OpenTransactionsTest {

  private final TestKafka kafka = TestKafka.shared();

  @Test
  void onlyATransactionThatOutlivesItsTimeoutHangs() throws Exception {
    String topic = kafka.newTopic(2);
    var record = new ProducerRecord<byte[], byte[]>(topic, 1, null, new byte[1]);
    try (Topics topics =
            new Topics(
                new KafkaConnection(List.of(kafka.brokers()), new ClientProperties(Map.of())));
        var producer = kafka.producer(Map.of("transactional.id", topic))) {
      OpenTransactions open = new OpenTransactions(topics, List.of(topic), Duration.ofSeconds(10));
      producer.initTransactions();
      producer.beginTransaction();
      await(producer.send(record));
      open.check(at(0));
      producer.commitTransaction();
      producer.beginTransaction();
      await(producer.send(record));
      open.check(at(100));
      open.check(at(129));

      assertThatThrownBy(() -> open.check(at(131)))
          .hasMessageContaining("hangs in " + topic + "-1 at offset 2");

      producer.commitTransaction();
      Wait.until(() -> assertThatCode(() -> open.check(at(200))).doesNotThrowAnyException());
      open.check(at(300));
    }
  }
}
