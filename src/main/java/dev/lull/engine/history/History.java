package dev.lull.engine.history;

import dev.lull.support.database.Database;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers what became of an event, or of an entity's events, from what was recorded at the time.
 */
public final class History {

  /** The most entities of stages that one entity is followed to. */
  private static final int MAX_PLACES = 20;

  private final Database database;

  public History(Database database) {
    this.database = database;
  }

  /** The fate of each event with this id, oldest first. A null source means any. */
  public List<HistoryItem> ofEvent(@Nullable String source, String id) {
    return database.snapshot(sql -> new EventHistory(sql, source, id).read());
  }

  /**
   * An entity's latest events and windows, oldest first, with those of the stages that took its
   * events. A null source means any.
   */
  public List<HistoryItem> ofEntity(@Nullable String source, String id, int limit) {
    List<StageLinks.Place> places =
        database.transaction(
            sql -> StageLinks.follow(sql, new StageLinks.Place(source, id), MAX_PLACES));
    List<HistoryItem> items = new ArrayList<>();
    for (StageLinks.Place place : places) {
      items.addAll(
          database.snapshot(
              sql -> new EntityHistory(sql, place.source(), place.entity(), limit).read()));
    }
    return HistoryItem.latest(items, limit);
  }
}
