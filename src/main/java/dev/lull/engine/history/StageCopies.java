package dev.lull.engine.history;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.event.Incoming;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.database.StatementBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The rows of {@code stage_copies} that one transaction adds. Each says where a stage keeps its
 * copy of a released event, so that the copy can be erased with the event.
 */
public final class StageCopies {

  private final List<Copy> copies = new ArrayList<>();

  /**
   * @param original the id of the released event in the log
   * @param entityId the copy's entity, which with {@code eventId} names it within the stage
   * @param window the window that it joined, if any
   * @param collected whether that window lists its events
   */
  public record Copy(
      long original,
      String stage,
      @Nullable String entityId,
      String eventId,
      @Nullable UUID window,
      boolean collected) {}

  public void add(String stage, Incoming copy, Route route, @Nullable UUID window) {
    boolean collected =
        route instanceof Arrival arrival
            && arrival.rule().policy().aggregation() == Policy.Aggregation.COLLECT;
    copies.add(
        new Copy(
            requireNonNull(copy.original()),
            stage,
            copy.event().entityId(),
            copy.event().id(),
            window,
            collected && window != null));
  }

  public void save(StatementBatch writes, Instant now) {
    if (!copies.isEmpty()) {
      writes.update(
          """
          INSERT INTO stage_copies (at, original, source, entity_id, event_id, window_id, collected)
          SELECT ?, unnest(?), unnest(?), unnest(?), unnest(?), unnest(?), unnest(?) = 1
          """,
          now,
          Columns.of(copies)
              .number(Copy::original)
              .text(Copy::stage)
              .text(Copy::entityId)
              .text(Copy::eventId)
              .uuid(Copy::window)
              .number(copy -> copy.collected ? 1L : 0L));
    }
  }

  /** Deletes and returns the records of these released events' copies. */
  public static List<Copy> remove(Sql sql, Collection<Long> originals) {
    return sql.list(
        "DELETE FROM stage_copies WHERE original = ANY (?) RETURNING *",
        row ->
            new Copy(
                row.number("original"),
                row.text("source"),
                row.textOrNull("entity_id"),
                row.text("event_id"),
                row.textOrNull("window_id") == null ? null : row.uuid("window_id"),
                row.flag("collected")),
        Columns.ofNumbers(originals));
  }
}
