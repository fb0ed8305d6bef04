package dev.lull.support.kafka;

import static java.util.stream.Collectors.joining;

import dev.lull.support.config.Setting;
import dev.lull.support.text.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.streams.StreamsConfig;

/** Refuses a client setting that is unknown, is malformed, or would break a promise of Lull's. */
final class PropertyCheck {

  private static final String JAAS = "sasl.jaas.config";
  private static final Map<String, ConfigDef.ConfigKey> KNOWN = new HashMap<>();

  /**
   * Settings that Lull controls. Both {@code names} and the allowed values are regular expressions.
   */
  private record Reserved(String names, String harmless, String why) {}

  private static final List<Reserved> RESERVED =
      List.of(
          new Reserved("acks", "all|-1", "every replica must acknowledge an event"),
          new Reserved("enable.idempotence", "true", "a retry must not repeat or reorder events"),
          new Reserved("retries", "[1-9]\\d*", "the idempotent producer needs its retries"),
          new Reserved(
              "max.in.flight.requests.per.connection",
              "[1-5]",
              "the idempotent producer keeps order with at most 5"),
          new Reserved("partitioner.class", "", "an entity's events must stay in one partition"),
          new Reserved(
              "partitioner.ignore.keys", "false", "an entity's events must stay in one partition"),
          new Reserved("isolation.level", "read_committed", "only committed records are taken"),
          new Reserved(
              "enable.auto.commit", "false", "an offset is committed only with its events"),
          new Reserved(
              "auto.offset.reset",
              "",
              "records would be skipped unreported; the key \"start\" says where to begin"),
          new Reserved("transactional.id", "", "Lull manages transactions itself"),
          new Reserved(
              "processing.guarantee", "exactly_once_v2", "each record must count exactly once"),
          new Reserved(
              ".*exception.handler|errors.dead.letter.queue.topic.name",
              "",
              "what cannot be processed is rejected, and never skipped"),
          new Reserved(
              "(key|value).(de)?serializer|default.(key|value).serde|interceptor.classes",
              "",
              "Lull reads and writes the bytes of records itself"),
          new Reserved("bootstrap.servers", "", "the key \"brokers\" sets it"),
          new Reserved("group.id", "", "the key \"group\" sets it"),
          new Reserved("application.id", "", "stream.application_id sets it"),
          new Reserved("state.dir", "", "stream.state_dir sets it"));

  /** Maps the names of librdkafka, which kcat and most other clients use, to Java's. */
  private static final Map<String, String> OTHER_CLIENTS =
      Map.of(
          "sasl.username", JAAS,
          "sasl.password", JAAS,
          "sasl.mechanisms", "sasl.mechanism",
          "ssl.ca.location", "ssl.truststore.location, with ssl.truststore.type: PEM",
          "ssl.certificate.location", "ssl.keystore.location, with ssl.keystore.type: PEM",
          "ssl.key.location", "ssl.keystore.location, with ssl.keystore.type: PEM");

  static {
    KNOWN.putAll(StreamsConfig.configDef().configKeys());
    KNOWN.putAll(AdminClientConfig.configDef().configKeys());
    KNOWN.putAll(ConsumerConfig.configDef().configKeys());
    KNOWN.putAll(ProducerConfig.configDef().configKeys());
  }

  private PropertyCheck() {}

  static String valueOf(String name, Setting setting) {
    ConfigDef.ConfigKey known = KNOWN.get(name);
    if (known == null) {
      throw setting.error(
          "is not a setting of Kafka's Java client"
              + (OTHER_CLIENTS.containsKey(name)
                  ? ", which has " + OTHER_CLIENTS.get(name)
                  : Spelling.suggest(
                      name,
                      KNOWN.keySet().stream().filter(is -> Spelling.isNear(name, is)).toList())));
    }
    String value =
        setting.isList()
            ? setting.list().stream().map(Setting::text).collect(joining(","))
            : setting.text();
    for (Reserved reserved : RESERVED) {
      if (name.matches(reserved.names) && (value.isEmpty() || !value.matches(reserved.harmless))) {
        throw setting.error("cannot be changed, because " + reserved.why);
      }
    }
    checkForm(known, value, setting);
    return value;
  }

  static boolean isSecret(String name) {
    ConfigDef.ConfigKey known = KNOWN.get(name);
    return known != null && known.type == ConfigDef.Type.PASSWORD;
  }

  private static void checkForm(ConfigDef.ConfigKey known, String value, Setting setting) {
    try {
      Object parsed = ConfigDef.parseType(known.name, value, known.type);
      if (known.validator != null) {
        known.validator.ensureValid(known.name, parsed);
      }
    } catch (ConfigException e) {
      throw setting.error(String.valueOf(e.getMessage()));
    }
    if (known.name.equals(JAAS)) {
      try {
        JaasContext.loadClientContext(Map.of(JAAS, new Password(value)));
      } catch (RuntimeException e) {
        // The parser's message is not shown, since it quotes parts of the value.
        throw setting.error(
            "expected a login such as org.apache.kafka.common.security.plain.PlainLoginModule"
                + " required username=\"NAME\" password=\"PASSWORD\"; with its semicolon");
      }
    }
  }
}
