package dev.lull.source;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A source's {@code map}: expressions that find events in any JSON, or override a preset. It may be
 * a list, of which the first entry whose {@code when} holds applies.
 */
public final class Mapping {

  /** What the events of one message may add up to, since a split can copy its body many times. */
  private static final int MAX_CHARS = 25 << 20;

  /** About what an event's type and ids take. */
  private static final int CHARS_PER_EVENT = 64;

  public static final Key<ZoneId> TIMEZONE =
      Key.of(
              "timezone",
              Kind.TEXT.map(Times::zone),
              "The zone of the times in events that name none.")
          .orElse("UTC");

  private final List<MapEntry> entries;
  private final ZoneId zone;

  /** The fields of an event that a map can set. */
  public enum Field {
    EVENT_TYPE("An expression for the event's type."),
    ENTITY_ID("An expression for the thing that the event is about."),
    EVENT_ID("An expression for the id by which a resent event is known."),
    ID_SCOPE("An expression for what event_id is unique within, if that is less than the source."),
    OCCURRED_AT("An expression for the sender's time of the event."),
    RANK("An expression for a whole number. Of events with one time, the lower came first."),
    DATA("An expression for the event's data. By default it is item."),
    META("An expression for an object, whose members join the event's meta.");

    final String description;

    Field(String description) {
      this.description = description;
    }
  }

  /** Its expressions may start from {@code body}, {@code item}, {@code parent} and these names. */
  public Mapping(Setting setting, List<String> ownNames) {
    zone = ZoneOffset.UTC;
    entries =
        setting.oneOrMore().stream().map(entry -> new MapEntry(entry.section(), ownNames)).toList();
    for (int i = 1; i < entries.size(); i++) {
      if (entries.get(i - 1).alwaysApplies()) {
        throw setting
            .list()
            .get(i)
            .error("is never reached, since the entry before it has no \"when\"");
      }
    }
  }

  private Mapping(List<MapEntry> entries, ZoneId zone) {
    this.entries = entries;
    this.zone = zone;
  }

  /**
   * A source's map with its {@code timezone}. With only the zone, it is a map that sets nothing.
   */
  public static Optional<Mapping> read(Section source, Key<Mapping> key) {
    ZoneId zone = source.require(TIMEZONE);
    return source
        .find(key)
        .or(
            () ->
                source.has(TIMEZONE) ? Optional.of(new Mapping(List.of(), zone)) : Optional.empty())
        .map(map -> map.in(zone));
  }

  public Mapping in(ZoneId other) {
    return new Mapping(entries, other);
  }

  /** The {@code map} key of a source that gives its expressions these further names. */
  public static Key<Mapping> key(List<String> ownNames) {
    return Key.of(
        "map",
        Kind.group(MapEntry.KEYS).oneOrMore().readBy(setting -> new Mapping(setting, ownNames)),
        "Expressions that find the events in what comes in. Of a list, the first whose \"when\" holds applies.");
  }

  /** Whether it finds events by itself, and does not just amend those in Lull's own format. */
  public boolean readsAnyShape() {
    return splits() || sets(Field.EVENT_TYPE);
  }

  public boolean sets(Field field) {
    return entries.stream().anyMatch(entry -> entry.sets(field));
  }

  public boolean splits() {
    return entries.stream().anyMatch(MapEntry::splits);
  }

  /** Whether it would give the same items again for each that an earlier map had split off. */
  public boolean splitsWholeBody() {
    return entries.stream().anyMatch(MapEntry::splitsWholeBody);
  }

  /**
   * Like {@link #apply}, for a source that has no other limit on what a split makes of a message.
   */
  public void applyBounded(Draft found, Expression.Scope own, Consumer<Draft> events) {
    long most = Math.max(MAX_CHARS, 2L * found.body.length());
    long[] chars = {0};
    apply(
        found,
        own,
        draft -> {
          chars[0] += draft.data.length() + draft.meta.length() + CHARS_PER_EVENT;
          if (chars[0] > most) {
            throw new InvalidInputException("its events add up to more than 25 MB");
          }
          events.accept(draft);
        });
  }

  /** Gives the events in a draft's body. What the map does not set stays as the draft has it. */
  public void apply(Draft found, Expression.Scope own, Consumer<Draft> events) {
    found.zone = zone;
    for (MapEntry entry : entries) {
      if (entry.apply(found, own, events)) {
        return;
      }
    }
    if (!entries.isEmpty()) {
      found.noType = "the \"when\" of no entry of map holds";
    }
    events.accept(found);
  }
}
