package dev.lull.source.types;

import static java.util.stream.Collectors.toMap;

import dev.lull.coalesce.SourceRules;
import dev.lull.config.Key;
import dev.lull.config.Keys;
import dev.lull.config.Kind;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.source.Screen;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.mock.Mock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The types of source that can fetch. */
final class FetcherTypes {

  private static final Key<String> TYPE = Key.of("type", Kind.TEXT, "The kind of source.");

  private static final Set<String> ONLY_IN_INBOXCLAW =
      Set.of("fio", "nordigen", "faktury_online", "asana", "strava", "google_health", "filesystem");

  private FetcherTypes() {}

  static Set<String> names() {
    return Set.of("mock");
  }

  /** Each type's own keys. */
  static Map<String, Keys> keys() {
    return names().stream().collect(toMap(type -> type, type -> Keys.NONE));
  }

  /** Says what to do about a source of Inboxclaw's that Lull does not have. */
  static void refuseUnbuilt(String name, Section section) {
    String type = section.setting(TYPE).map(Setting::text).orElse(name);
    // Lull's own "jira" takes webhooks, and has no address to call.
    boolean pollsJira =
        type.equals("jira") && section.has(Key.of("url", Kind.TEXT, "Inboxclaw's Jira server."));
    if (pollsJira || ONLY_IN_INBOXCLAW.contains(type)) {
      throw section.error(
          TYPE,
          "Lull does not have Inboxclaw's \"%s\" source; a source of type http_poll can poll any HTTP API (see docs/sources.md)"
              .formatted(type));
    }
  }

  /** Empty if this source does not fetch, and so only takes requests. */
  static Optional<FetchingSource> read(
      String type, Section section, SourceRules rules, Screen screen) {
    return type.equals("mock") ? Optional.of(new Mock(section, rules, screen)) : Optional.empty();
  }
}
