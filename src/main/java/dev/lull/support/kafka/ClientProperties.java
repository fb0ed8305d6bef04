package dev.lull.support.kafka;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.text.Secrets;
import java.util.LinkedHashMap;
import java.util.Map;

/** Settings that are passed to Kafka's clients. Their values may be secret, and are not shown. */
public record ClientProperties(Map<String, String> values) {

  public static final Key<Map<String, Setting>> KEY =
      Key.of(
          "properties",
          Kind.JSON.unread().byName(),
          "Settings of Kafka's Java client by their own names, such as those for TLS and SASL.");

  public static ClientProperties read(Section section) {
    Map<String, String> values = new LinkedHashMap<>();
    section
        .find(KEY)
        .orElse(Map.of())
        .forEach((name, value) -> values.put(name, PropertyCheck.valueOf(name, value)));
    values.keySet().stream().filter(PropertyCheck::isSecret).map(values::get).forEach(Secrets::add);
    return new ClientProperties(values);
  }

  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
