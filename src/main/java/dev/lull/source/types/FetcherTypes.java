package dev.lull.source.types;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.DropAndRedact;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.google.calendar.CalendarSource;
import dev.lull.source.google.drive.DriveSource;
import dev.lull.source.google.gmail.GmailSource;
import dev.lull.source.health.HealthSource;
import dev.lull.source.homeassistant.HomeAssistantFetcher;
import dev.lull.source.kafka.KafkaSource;
import dev.lull.source.mock.MockFetcher;
import dev.lull.source.mqtt.MqttFetcher;
import dev.lull.source.poll.HttpPoll;
import dev.lull.source.postgres.PostgresSource;
import dev.lull.source.stage.Stage;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of source that can fetch. */
final class FetcherTypes {

  /**
   * One type of source. It holds lambdas, because method references would load every type's
   * classes.
   *
   * @param fetchKey the setting that makes the source fetch, if it can also just take requests
   */
  private record Type(
      String name,
      @Nullable String fetchKey,
      Supplier<Keys> keys,
      BiFunction<String, Section, Fetcher> reader) {}

  private static final Map<String, Type> TYPES =
      Stream.of(
              new Type(
                  "mock", null, () -> MockFetcher.KEYS, (name, it) -> new MockFetcher(name, it)),
              new Type("mqtt", null, () -> MqttFetcher.KEYS, (name, it) -> new MqttFetcher(it)),
              new Type(
                  "kafka", null, () -> KafkaSource.KEYS, (name, it) -> KafkaSource.read(name, it)),
              new Type(
                  "postgres",
                  null,
                  () -> PostgresSource.KEYS,
                  (name, it) -> PostgresSource.read(name, it)),
              new Type(Stage.TYPE, null, () -> Stage.KEYS, (name, it) -> new Stage(name, it)),
              new Type(HealthSource.TYPE, null, () -> Keys.NONE, (name, it) -> new HealthSource()),
              new Type("http_poll", null, () -> HttpPoll.KEYS, (name, it) -> new HttpPoll(it)),
              new Type(
                  "home_assistant",
                  "url",
                  () -> HomeAssistantFetcher.KEYS,
                  (name, it) -> new HomeAssistantFetcher(it)),
              new Type(
                  "google_drive",
                  "token_file",
                  () -> DriveSource.KEYS,
                  (name, it) -> DriveSource.read(it)),
              new Type(
                  "gmail",
                  "token_file",
                  () -> GmailSource.KEYS,
                  (name, it) -> GmailSource.read(it)),
              new Type(
                  "google_calendar",
                  "token_file",
                  () -> CalendarSource.KEYS,
                  (name, it) -> CalendarSource.read(it)))
          .collect(Collectors.toUnmodifiableMap(Type::name, type -> type));

  private static final Set<String> ONLY_IN_INBOXCLAW =
      Set.of("fio", "nordigen", "faktury_online", "asana", "strava", "google_health", "filesystem");

  private FetcherTypes() {}

  static Set<String> names() {
    return TYPES.keySet();
  }

  /** Each type's own keys. */
  static Map<String, Keys> keys() {
    Map<String, Keys> keys = new HashMap<>();
    TYPES.forEach((name, type) -> keys.put(name, type.keys.get()));
    return keys;
  }

  /** Refuses a type that only Inboxclaw has, and says what to use in its place. */
  static void refuseUnbuilt(String name, Section section) {
    String type = section.setting(named("type")).map(Setting::text).orElse(name);
    // Lull's own "jira" takes webhooks, and has no address to call.
    if (ONLY_IN_INBOXCLAW.contains(type) || (type.equals("jira") && section.has(named("url")))) {
      throw section.error(
          named("type"),
          "Lull does not have Inboxclaw's \"%s\" source; a source of type http_poll can poll any HTTP API (see docs/reference/sources.md)"
              .formatted(type));
    }
  }

  /** Empty if this source does not fetch, and so only takes requests. */
  static Optional<FetchingSource> read(
      String type, Section section, SourceRules rules, DropAndRedact dropAndRedact) {
    return Optional.ofNullable(TYPES.get(type))
        .filter(known -> known.fetchKey == null || section.has(named(known.fetchKey)))
        .map(known -> known.reader.apply(rules.name(), section))
        .map(
            fetcher ->
                new FetchingSource(
                    type, rules, dropAndRedact, fingerprint(section, fetcher), fetcher));
  }

  private static String fingerprint(Section section, Fetcher fetcher) {
    return Text.fingerprint(section.fingerprint(), fetcher.unwrittenSettings()).toString();
  }

  /** Makes a key for testing its presence, without loading the class that declares it. */
  private static Key<String> named(String name) {
    return Key.of(name, Kind.TEXT, "");
  }
}
