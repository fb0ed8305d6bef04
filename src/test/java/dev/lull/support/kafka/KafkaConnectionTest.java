package dev.lull.support.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.ConfigFile;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaConnectionTest {

  @Test
  void brokersAreAListOrOneText() {
    assertThat(read("brokers: [a:1, 'PLAINTEXT://b:2, c', '[::1]:3']").brokers())
        .containsExactly("a:1", "b:2", "c:9092", "[::1]:3");
  }

  @Test
  void aClientGetsOnlyTheSettingsThatItKnows() {
    KafkaConnection connection =
        read(
            "brokers: a\nproperties: {acks: all, fetch.min.bytes: 5, ssl.enabled.protocols: [TLSv1.2, TLSv1.3]}");

    assertThat(connection.settings(Set.of("acks", "ssl.enabled.protocols")))
        .containsEntry("ssl.enabled.protocols", "TLSv1.2,TLSv1.3")
        .containsEntry("bootstrap.servers", "a:9092")
        .doesNotContainKey("fetch.min.bytes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          acks | 1 | every replica must acknowledge
          enable.idempotence | false | must not repeat
          retries | 0 | needs its retries
          max.in.flight.requests.per.connection | 6 | at most 5
          isolation.level | read_uncommitted | only committed records
          enable.auto.commit | true | only with its events
          auto.offset.reset | latest | "start"
          partitioner.ignore.keys | true | one partition
          transactional.id | mine | manages transactions
          processing.guarantee | at_least_once | exactly once
          deserialization.exception.handler | a.B | never skipped
          value.deserializer | a.B | bytes of records
          group.id | mine | "group"
          sasl.password | hunter2 | which has sasl.jaas.config
          security.protocl | SSL | security.protocol
          security.protocol | TLS | SASL_SSL
          linger.ms | soon | Not a number
          sasl.jaas.config | a.Login required password=hunter2 extra; | with its semicolon
          """)
  void aSettingThatCannotWorkIsRefusedByName(String name, String value, String why) {
    assertThatThrownBy(() -> read("brokers: a\nproperties:\n  " + name + ": " + value))
        .hasMessageStartingWith("test:3: properties." + name)
        .hasMessageContaining(why)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void secretsAreNeverShown() {
    KafkaConnection connection = read("brokers: a\nproperties: {ssl.key.password: hunter2}");

    assertThat(connection + " " + connection.properties()).doesNotContain("hunter2");
    assertThat(KafkaFailure.of(new KafkaException("bad hunter2"), connection).why())
        .endsWith("bad ***");
    assertThatThrownBy(() -> read("brokers: me:hunter2@a:1"))
        .hasMessageContaining("credentials go in properties")
        .hasMessageNotContaining("hunter2");
  }

  private static KafkaConnection read(String yaml) {
    return KafkaConnection.read(new ConfigFile("test", yaml, Map.of()).root().section());
  }
}
