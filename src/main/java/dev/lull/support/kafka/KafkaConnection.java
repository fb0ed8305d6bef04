package dev.lull.support.kafka;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Where a Kafka cluster is, and the settings of its clients. */
public record KafkaConnection(List<String> brokers, ClientProperties properties) {

  private static final Pattern ADDRESS =
      Pattern.compile("(\\w+://)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");
  private static final int DEFAULT_PORT = 9092;

  public static final Key<List<String>> BROKERS =
      Key.of(
              "brokers",
              Kind.TEXT.oneOrMore().map(KafkaConnection::addresses),
              "Brokers as host:port, in a list or with commas between them.")
          .required();
  public static final Keys KEYS = Keys.of(BROKERS, ClientProperties.KEY);

  /** The name of a topic. */
  public static final Kind<String> TOPIC = Kind.TEXT.map(KafkaConnection::checkName);

  public static KafkaConnection read(Section section) {
    return new KafkaConnection(section.require(BROKERS), ClientProperties.read(section));
  }

  /** The user's settings among those that a client knows by these names, in a mutable map. */
  public Map<String, Object> settings(Set<String> names) {
    Map<String, Object> settings = new HashMap<>(properties.values());
    settings.keySet().retainAll(names);
    settings.put("bootstrap.servers", toString());
    // Otherwise a broker may ask the client to send it metrics.
    settings.putIfAbsent("enable.metrics.push", false);
    OAuthLogin.prepare(settings);
    return settings;
  }

  @Override
  public String toString() {
    return String.join(",", brokers);
  }

  static String checkName(String name) {
    if (!name.matches("(?!\\.\\.?$)[\\w.-]{1,249}")) {
      throw new InvalidInputException(
          "Kafka allows only letters, digits and _ . - in a name, and at most 249 of them");
    }
    return name;
  }

  private static List<String> addresses(List<String> written) {
    return written.stream()
        .flatMap(list -> Arrays.stream(list.strip().split("\\s*,\\s*")))
        .map(KafkaConnection::address)
        .toList();
  }

  private static String address(String written) {
    var address = ADDRESS.matcher(written);
    // The text is not repeated, since one that fails here may have a password in it.
    if (!address.matches()) {
      throw new InvalidInputException(
          "expected host:port, such as localhost:9092; credentials go in properties");
    }
    if (address.group(1) != null && !address.group(1).equalsIgnoreCase("plaintext://")) {
      throw new InvalidInputException(
          "leave out \"%s\"; security.protocol in properties chooses TLS and SASL"
              .formatted(address.group(1)));
    }
    return address.group(2) + (address.group(3) == null ? ":" + DEFAULT_PORT : address.group(3));
  }
}
