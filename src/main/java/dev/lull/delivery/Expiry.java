package dev.lull.delivery;

import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.text.Patterns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** How long a sink's events are worth delivering. By default that is for ever. */
public final class Expiry {

  private static final Duration ENABLED_DEFAULT = Duration.ofHours(1);

  private final List<Lifetime> lifetimes = new ArrayList<>();

  private record Lifetime(String glob, Patterns match, Duration ttl) {
    Lifetime(String glob, Duration ttl) {
      this(glob, new Patterns(List.of(glob)), ttl);
    }
  }

  public Expiry(Section section) {
    Optional<Boolean> enabled = section.find("ttl_enabled").map(Setting::flag);
    Optional<Duration> otherwise = section.find("default_ttl").map(Setting::positiveDuration);
    section
        .find("event_ttl")
        .ifPresent(
            map ->
                map.entries()
                    .forEach(
                        (glob, ttl) -> lifetimes.add(new Lifetime(glob, ttl.positiveDuration()))));
    // Exact names first, then the longest pattern.
    lifetimes.sort(
        Comparator.comparing((Lifetime entry) -> entry.glob.contains("*"))
            .thenComparing(entry -> -entry.glob.length()));
    otherwise
        .or(() -> enabled.map(on -> ENABLED_DEFAULT))
        .ifPresent(ttl -> lifetimes.add(new Lifetime("*", ttl)));
    if (!enabled.orElse(true)) {
      lifetimes.clear();
    }
  }

  boolean isOn() {
    return !lifetimes.isEmpty();
  }

  boolean hasExpired(String type, Instant queuedAt, Instant now) {
    for (Lifetime lifetime : lifetimes) {
      if (lifetime.match.matches(type)) {
        return !now.isBefore(queuedAt.plus(lifetime.ttl));
      }
    }
    return false;
  }
}
