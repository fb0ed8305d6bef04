package dev.lull.rules.watch;

import dev.lull.rules.event.Event;
import dev.lull.rules.time.Schedule;
import dev.lull.rules.time.WindowLength;
import dev.lull.support.config.Definition;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Reads a source's {@code watch} list, and refuses settings that could have no effect. */
public final class WatchReader {

  private static final int MAX_COUNT = 10_000;
  private static final int MAX_EXPECTED = 10_000;

  private enum Strategy {
    SILENCE,
    TIMEOUT,
    THRESHOLD
  }

  private static final Kind<Expression> EXPRESSION = Kind.expression(Event.FIELDS);
  private static final Kind<String> TYPE = Kind.TEXT.map(WatchReader::eventType);

  private static final Key<String> NAME =
      Key.of("name", Kind.TEXT, "Identifies the watch's keys and events.").required();
  private static final Key<Patterns> MATCH =
      Key.of("match", Kind.PATTERNS, "The event types that the watch looks at.").required();
  private static final Key<Expression> WHEN =
      Key.of("when", EXPRESSION, "A condition that the event must also meet.");
  private static final Key<Strategy> STRATEGY =
      Key.of(
              "strategy",
              Kind.oneOf(Strategy.class),
              "silence fires a window after a key's last event, timeout a window after its first, and threshold with count events in a window.")
          .required();
  private static final Key<Setting> WINDOW =
      Key.of(
              "window",
              Kind.DURATION.or(Kind.TEXT),
              "How long to wait, or the span to count in. \"#{...}\" takes it from the event.")
          .required();
  private static final Key<Setting> KEY =
      Key.of("key", Kind.TEXT.unread(), "An expression for what is watched. \"\" makes one key.")
          .orElse("entity_id");
  private static final Key<String> RELEASE_AS =
      Key.of("release_as", TYPE, "The type of the event that is released on firing.").required();
  private static final Key<String> RESOLVE_AS =
      Key.of("resolve_as", TYPE, "The type that is released when a fired key is resolved.");
  private static final Key<Patterns> CANCEL_ON =
      Key.of("cancel_on", Kind.PATTERNS, "Event types that end their key's watch.");
  private static final Key<Expression> CANCEL_WHEN =
      Key.of(
          "cancel_when",
          EXPRESSION,
          "A condition under which an event in match ends its key's watch.");
  private static final Key<Duration> REPEAT =
      Key.of("repeat", Kind.POSITIVE_DURATION, "A key that stays fired fires again this often.");
  private static final Key<Optional<Duration>> FORGET_AFTER =
      Key.of(
          "forget_after",
          Kind.POSITIVE_DURATION.or("never"),
          "Drops a fired key once it has had no event for this long.");
  private static final Key<List<String>> EXPECT =
      Key.of(
          "expect",
          Kind.TEXT.map(key -> Event.checkName("the key", key)).list(),
          "For silence: keys that are watched even if they never report.");
  private static final Key<Setting> SCHEDULE =
      Key.of(
          "schedule",
          Kind.TEXT.unread(),
          "For silence: a five-field cron expression. An event is due at each of its times, with window as the grace.");
  private static final Key<ZoneId> TIMEZONE =
      Key.of(
          "timezone",
          Kind.TEXT.map(Schedule::zoneNamed),
          "The schedule's time zone, such as Europe/Berlin.");
  private static final Key<Integer> COUNT =
      Key.of(
          "count",
          Kind.integer(1, MAX_COUNT),
          "For threshold: how many events within the window make a key fire.");
  private static final Key<String> TIME =
      Key.of(
              "time",
              Kind.oneOf("processing", "event"),
              "For threshold: count by arrival (processing) or by occurred_at (event).")
          .orElse("processing");

  /** The settings of one watch. */
  public static final Keys KEYS =
      Keys.of(
          NAME,
          MATCH,
          WHEN,
          STRATEGY,
          WINDOW,
          KEY,
          RELEASE_AS,
          RESOLVE_AS,
          CANCEL_ON,
          CANCEL_WHEN,
          REPEAT,
          FORGET_AFTER,
          EXPECT,
          SCHEDULE,
          TIMEZONE,
          COUNT,
          TIME);

  private WatchReader() {}

  /** Reads a source's watches, none of which may have the name of another or of a rule. */
  public static List<Watch> read(String source, List<Setting> entries, Set<String> ruleNames) {
    Set<String> names = new HashSet<>(ruleNames);
    List<Watch> watches = new ArrayList<>();
    for (Setting entry : entries) {
      Watch watch = watch(source, entry, entry::definition);
      if (!names.add(watch.name())) {
        String other = ruleNames.contains(watch.name()) ? "a rule" : "an earlier watch";
        throw entry
            .section()
            .error(NAME, other + " of this source is also named \"" + watch.name() + "\"");
      }
      watches.add(watch);
    }
    return List.copyOf(watches);
  }

  /** A text that another node can {@link #restore} the watches from. */
  public static String store(List<Watch> watches) {
    return Json.of(watches.stream().map(watch -> watch.definition().toJson()).toList()).toString();
  }

  public static List<Watch> restore(String source, String stored) {
    return Json.trusted(stored)
        .elements()
        .map(Definition::fromJson)
        .map(definition -> watch(source, definition.setting(), () -> definition))
        .toList();
  }

  private static Watch watch(String source, Setting entry, Supplier<Definition> defined) {
    Section section = entry.section();
    // A misspelt key explains more than the errors that follow from it.
    KEYS.all().forEach(section::setting);
    section.rejectUnknownKeys();
    Setting key = section.require(KEY);
    Setting window = section.require(WINDOW);
    Template windowFromEvent = WindowLength.template(window).orElse(null);
    Watch watch =
        new Watch(
            source,
            section.require(NAME),
            kind(section),
            section.require(MATCH),
            section.find(WHEN).orElse(null),
            key.is("") ? null : EXPRESSION.read(key),
            windowFromEvent == null ? Kind.POSITIVE_DURATION.read(window) : Duration.ZERO,
            windowFromEvent,
            section.find(CANCEL_ON).orElse(null),
            section.find(CANCEL_WHEN).orElse(null),
            section.require(RELEASE_AS),
            section.find(RESOLVE_AS).orElse(null),
            section.find(REPEAT).orElse(null),
            section.find(FORGET_AFTER).flatMap(after -> after).orElse(null),
            new LinkedHashSet<>(section.find(EXPECT).orElse(List.of())),
            defined.get());
    check(section, watch);
    return watch;
  }

  private static WatchKind kind(Section section) {
    Strategy strategy = section.require(STRATEGY);
    for (Key<?> key : List.of(EXPECT, SCHEDULE)) {
      refuse(
          section,
          key,
          section.has(key) && strategy != Strategy.SILENCE,
          "needs strategy: silence");
    }
    for (Key<?> key : List.of(COUNT, TIME)) {
      refuse(
          section,
          key,
          section.has(key) && strategy != Strategy.THRESHOLD,
          "needs strategy: threshold");
    }
    refuse(section, TIMEZONE, section.has(TIMEZONE) && !section.has(SCHEDULE), "needs a schedule");
    return switch (strategy) {
      case SILENCE ->
          new WatchKind.Silence(
              section
                  .find(SCHEDULE)
                  .map(cron -> schedule(cron, section.require(TIMEZONE)))
                  .orElse(null));
      case TIMEOUT -> new WatchKind.Timeout();
      case THRESHOLD ->
          new WatchKind.Threshold(section.require(COUNT), section.require(TIME).equals("event"));
    };
  }

  private static Schedule schedule(Setting cron, ZoneId zone) {
    return cron.as(text -> new Schedule(text, zone));
  }

  private static void check(Section section, Watch watch) {
    Patterns cancelOn = watch.cancelOn();
    boolean cancels = cancelOn != null || watch.cancelWhen() != null;
    refuse(section, NAME, watch.name().isBlank(), "cannot be empty");
    refuse(
        section,
        CANCEL_ON,
        cancelOn != null && watch.match().includedGlobs().stream().allMatch(cancelOn::covers),
        "takes every type in match, so no event could start the watch");
    refuse(
        section,
        RESOLVE_AS,
        watch.resolveAs() != null && watch.kind() instanceof WatchKind.Timeout && !cancels,
        "needs cancel_on or cancel_when, since only a cancel resolves a timeout");
    refuse(
        section,
        FORGET_AFTER,
        watch.forgetAfter() != null && watch.endsOnFiring(),
        "has nothing to forget: without resolve_as or repeat, a timeout's key is forgotten as it fires");
    refuse(
        section,
        EXPECT,
        !watch.expect().isEmpty() && watch.windowFromEvent() != null,
        "needs a fixed window, since a key that never reports has no event to take one from");
    refuse(
        section,
        EXPECT,
        watch.key() == null && watch.expect().stream().anyMatch(key -> !key.isEmpty()),
        "can list only \"\", since key: \"\" makes one key of all events");
    refuse(section, EXPECT, watch.expect().size() > MAX_EXPECTED, "can list at most 10,000 keys");
  }

  private static void refuse(Section section, Key<?> key, boolean wrong, String why) {
    if (wrong) {
      throw section.error(key, why);
    }
  }

  private static String eventType(String type) {
    if (type.isBlank() || type.contains("*") || type.contains("#{")) {
      throw new InvalidInputException(
          "must be one event type, such as backup.missed, and not a pattern or a template");
    }
    return Event.checkName("the type", type.strip());
  }
}
