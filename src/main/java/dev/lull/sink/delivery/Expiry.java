package dev.lull.sink.delivery;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.Patterns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How long a sink's events are worth delivering. By default that is for ever. */
public final class Expiry {

  private static final Key<Boolean> ENABLED =
      Key.of(
          "ttl_enabled",
          Kind.FLAG,
          "With true, events expire after an hour unless another time is set. With false, none does.");
  private static final Key<Duration> DEFAULT =
      Key.of(
          "default_ttl",
          Kind.POSITIVE_DURATION,
          "Events that are not delivered within this time expire.");
  private static final Key<Map<String, Duration>> BY_TYPE =
      Key.of(
          "event_ttl",
          Kind.POSITIVE_DURATION.byName(),
          "The same for patterns of event types. An exact type wins, then the longest pattern.");

  public static final Keys KEYS = Keys.of(ENABLED, DEFAULT, BY_TYPE);

  private static final Duration ENABLED_DEFAULT = Duration.ofHours(1);

  private final List<Lifetime> lifetimes = new ArrayList<>();

  private record Lifetime(String glob, Patterns match, Duration ttl) {
    Lifetime(String glob, Duration ttl) {
      this(glob, new Patterns(List.of(glob)), ttl);
    }
  }

  public Expiry(Section section) {
    Optional<Boolean> enabled = section.find(ENABLED);
    section
        .find(BY_TYPE)
        .orElse(Map.of())
        .forEach((glob, ttl) -> lifetimes.add(new Lifetime(glob, ttl)));
    lifetimes.sort(
        Comparator.comparing((Lifetime entry) -> entry.glob.contains("*"))
            .thenComparing(entry -> -entry.glob.length()));
    section
        .find(DEFAULT)
        .or(() -> enabled.map(on -> ENABLED_DEFAULT))
        .ifPresent(ttl -> lifetimes.add(new Lifetime("*", ttl)));
    if (!enabled.orElse(true)) {
      lifetimes.clear();
    }
  }

  public boolean isOn() {
    return !lifetimes.isEmpty();
  }

  public boolean hasExpired(String type, Instant queuedAt, Instant now) {
    for (Lifetime lifetime : lifetimes) {
      if (lifetime.match.matches(type)) {
        return !now.isBefore(queuedAt.plus(lifetime.ttl));
      }
    }
    return false;
  }
}
