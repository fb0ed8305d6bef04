package dev.lull.sink.delivery.node;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.StoredSink;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.Columns;
import dev.lull.support.database.StatementBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Polls the rows of all of a node's sinks in one round trip. It saves the cursors that have moved
 * without a round, and notices what other nodes have changed.
 */
final class SinkPoller {

  private static final Duration WHILE_EVENTS_COME = Duration.ofMillis(250);

  private static final Duration OTHERWISE = Duration.ofSeconds(1);

  /** A locked row is skipped. Either a round is saving its cursor, or its version is changing. */
  private static final String SAVE =
      """
      UPDATE sinks s SET cursor = u.cursor
      FROM unnest(?, ?, ?) AS u (id, version, cursor), LATERAL (
        SELECT id FROM sinks WHERE id = u.id AND version = u.version AND cursor < u.cursor FOR UPDATE SKIP LOCKED) free
      WHERE s.id = free.id
      """;

  private final SinkContext context;

  private Map<String, Stored> stored = Map.of();

  private record Stored(String name, long version, long cursor) {}

  SinkPoller(SinkContext context) {
    this.context = context;
  }

  /** {@code register} is called if the stored filters no longer say what the nodes run. */
  Duration runOnce(List<Backlog> backlogs, Runnable register) {
    if (backlogs.isEmpty()) {
      return Loop.UNTIL_WOKEN;
    }

    List<StoredSink> moved = new ArrayList<>();
    for (Backlog backlog : backlogs) {
      StoredSink state = backlog.stored();
      Stored row = stored.get(backlog.name());
      if (state != null && (row == null || row.cursor < state.cursor())) {
        moved.add(state);
      }
    }
    StatementBatch batch = new StatementBatch();
    if (!moved.isEmpty()) {
      batch.update(
          SAVE,
          Columns.of(moved)
              .number(state -> (long) state.id())
              .number(StoredSink::version)
              .number(StoredSink::cursor));
    }
    Supplier<List<Stored>> rows =
        batch.list(
            "SELECT name, version, cursor FROM sinks",
            row -> new Stored(row.text("name"), row.number("version"), row.number("cursor")));
    BooleanSupplier repair = SinkRegistry.needsRepair(batch, context.node().id(), backlogs.size());
    context.database().send(batch);
    stored = rows.get().stream().collect(Collectors.toMap(Stored::name, row -> row));

    for (Backlog backlog : backlogs) {
      StoredSink state = backlog.stored();
      Stored row = stored.get(backlog.name());

      if (state != null
          && (row == null || row.version > state.version() || row.cursor > state.cursor())) {
        backlog.reread();
      }
    }
    if (repair.getAsBoolean() && context.node().isAlive()) {
      register.run();
    }
    return moved.isEmpty() ? OTHERWISE : WHILE_EVENTS_COME;
  }
}
