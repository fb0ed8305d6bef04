package dev.lull.source;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.RuleReader;
import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.AccessPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Reads the {@code sources} section. */
public final class SourceReader {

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
              Map.entry("gmail", section -> new Gmail()),
              Map.entry("mock", Mock::new)));

  private static final Duration DEFAULT_DEDUPE_WINDOW = Duration.ofDays(7);

  private SourceReader() {}

  public static Source read(String name, Setting entry, RuleReader rules, AccessPolicy doors) {
    Section section = entry.section();
    String type = section.type(name, TYPES.keySet());
    Sender sender = requireNonNull(TYPES.get(type)).apply(section);
    boolean listens = !(sender instanceof Mock);
    Source source =
        new Source(
            type,
            inlet(name, section, rules),
            listens ? doors.source(name, section, sender.credential(section)) : Mock.CLOSED,
            sender,
            listens ? section.find("map").map(Mapping::new).orElse(null) : null);
    section.rejectUnknownKeys();
    return source;
  }

  /** Only the rules and the dedupe window, for which no secret need be set. */
  public static SourceRules inlet(String name, Section section, RuleReader rules) {
    return new SourceRules(
        name,
        section.find("dedupe_window").map(Setting::duration).orElse(DEFAULT_DEDUPE_WINDOW),
        rules.read(name, section.find("coalesce").map(Setting::list).orElse(List.of())));
  }
}
