package dev.lull.source.stage;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.Mapping;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The settings of a {@code stage}, and how it turns a released event into events of its own. */
public final class Stage implements Fetcher {

  public static final String TYPE = "stage";

  static final Key<List<String>> FROM =
      Key.of("from", Kind.TEXT.oneOrMore(), "The sources whose released events it takes.")
          .required();
  private static final Key<Mapping> MAP = Mapping.key(List.of());

  public static final Keys KEYS = Keys.of(FROM, MAP);

  final String name;
  final List<String> from;
  private final @Nullable Mapping mapping;

  public Stage(String name, Section section) {
    this.name = name;
    this.from = section.require(FROM).stream().map(String::strip).toList();
    this.mapping = Mapping.read(section, MAP).orElse(null);
  }

  /** Whether its events have the entities of those that it takes. */
  boolean keepsEntities() {
    return mapping == null || !mapping.sets(Mapping.Field.ENTITY_ID);
  }

  @Override
  public Session open(Progress progress) {
    return new StageSession(this, progress);
  }

  /**
   * The events that a released one gives. Its id is passed on but not checked, since the cursor
   * takes each event once, and two releases may share an id. An id that the map sets is checked.
   *
   * @param check turns a draft into an event, which is rejected if the draft is invalid
   */
  List<Incoming> eventsOf(Envelope released, Function<Draft, Incoming> check) {
    Event event = released.event();
    if (mapping == null) {
      return List.of(new Incoming(event, null));
    }
    Draft found =
        new Draft(released.toJson())
            .type(event.type())
            .entity(event.entityId())
            .id(event.id())
            .time(event.occurredAt())
            .data(event.data());
    found.meta = event.meta();
    List<Incoming> events = new ArrayList<>(1);
    try {
      mapping.applyBounded(found, unused -> null, draft -> events.add(check.apply(draft)));
    } catch (InvalidInputException e) {
      found.flaw = e.getMessage();
      return List.of(check.apply(found));
    }
    return mapping.sets(Mapping.Field.EVENT_ID)
        ? events
        : events.stream().map(Incoming::withoutDedupe).toList();
  }
}
