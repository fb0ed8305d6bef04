package dev.lull.source.sender;

import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.AccessPolicy;
import dev.lull.source.Mapping;
import dev.lull.source.Screen;
import dev.lull.source.http.Intake;
import dev.lull.source.http.Sender;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the keys of a source that takes requests. */
public final class IntakeReader {

  private static final Map<String, Function<Section, Sender>> TYPES =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("http", HttpSender::new),
              Map.entry("github", section -> new GitHub()),
              Map.entry("stripe", section -> new Stripe()),
              Map.entry("slack", section -> new Slack()),
              Map.entry("shopify", section -> new Shopify()),
              Map.entry("standard_webhooks", section -> new StandardWebhooks()),
              Map.entry("cloudevents", section -> new CloudEvents()),
              Map.entry("alertmanager", section -> new Alertmanager("alertmanager")),
              Map.entry("grafana", section -> new Grafana()),
              Map.entry("home_assistant", section -> new HomeAssistant()),
              Map.entry("google_drive", section -> new GoogleDrive()),
              Map.entry("gmail", section -> new Gmail())));

  private IntakeReader() {}

  public static Set<String> types() {
    return TYPES.keySet();
  }

  public static boolean saysWhoGetsIn(Setting source) {
    return Stream.of("token", "secret", "hmac", "auth").anyMatch(source.entries()::containsKey);
  }

  public static Intake read(
      String type, Section section, SourceRules rules, Screen screen, AccessPolicy access) {
    Sender sender = TYPES.getOrDefault(type, HttpSender::new).apply(section);
    return new Intake(
        rules,
        access.source(rules.name(), section, sender.credential(section)),
        sender,
        section.find("map").map(map -> new Mapping(map, List.of("headers", "query"))).orElse(null),
        screen);
  }
}
