package dev.lull.sink.delivery.node;

import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.SinkState;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.concurrent.Throttle;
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
 * One trip for all of a node's sinks, now and then: it stores the cursors that have moved without a
 * round, and notices what other nodes have changed.
 */
final class SinkWatch {

  private static final Duration WHILE_EVENTS_COME = Duration.ofMillis(250);

  private static final Duration OTHERWISE = Duration.ofSeconds(1);

  /** A row that is locked is in a round, or in a change that voids this cursor. */
  private static final String SAVE =
      """
      UPDATE sinks s SET cursor = u.cursor
      FROM unnest(?, ?, ?) AS u (id, version, cursor), LATERAL (
        SELECT id FROM sinks WHERE id = u.id AND version = u.version AND cursor < u.cursor FOR UPDATE SKIP LOCKED) free
      WHERE s.id = free.id
      """;

  private final SinkContext context;

  private Map<String, Stored> stored = Map.of();
  private boolean failed;
  private boolean hadPeers;

  /** An outage that is longer than this also costs the leases, which has the sinks read again. */
  private final Throttle whileAlone = new Throttle(Duration.ofSeconds(3));

  private record Stored(String name, long version, long cursor) {}

  SinkWatch(SinkContext context) {
    this.context = context;
  }

  /** {@code register} is called if the stored filters no longer say what the nodes run. */
  Duration runOnce(List<Backlog> backlogs, Runnable register) {
    if (backlogs.isEmpty()) {
      return Loop.UNTIL_WOKEN;
    }

    List<SinkState> moved = new ArrayList<>();
    for (Backlog backlog : backlogs) {
      SinkState state = backlog.state();
      Stored row = stored.get(backlog.name());
      if (!failed && state != null && (row == null || row.cursor < state.cursor())) {
        moved.add(state);
      }
    }
    boolean hasPeers = context.node().hasPeers();
    if (moved.isEmpty() && !failed && !hasPeers && !hadPeers && !whileAlone.allows()) {
      return OTHERWISE;
    }
    hadPeers = hasPeers;
    StatementBatch trip = new StatementBatch();
    if (!moved.isEmpty()) {
      trip.update(
          SAVE,
          Columns.of(moved)
              .number(state -> (long) state.id())
              .number(SinkState::version)
              .number(SinkState::cursor));
    }
    Supplier<List<Stored>> rows =
        trip.list(
            "SELECT name, version, cursor FROM sinks",
            row -> new Stored(row.text("name"), row.number("version"), row.number("cursor")));
    BooleanSupplier repair = SinkRegistry.needsRepair(trip, context.node().id(), backlogs.size());
    // A database that was away may have come back as a standby that lacks the last commits.
    boolean wasAway = failed;
    failed = true;
    context.database().send(trip);
    failed = false;
    stored = rows.get().stream().collect(Collectors.toMap(Stored::name, row -> row));

    for (Backlog backlog : backlogs) {
      SinkState state = backlog.state();
      Stored row = stored.get(backlog.name());

      if (state != null
          && (wasAway
              || row == null
              || row.version > state.version()
              || row.cursor > state.cursor())) {
        backlog.reread();
      }
    }
    if (repair.getAsBoolean() && context.node().isAlive()) {
      register.run();
    }
    return moved.isEmpty() ? OTHERWISE : WHILE_EVENTS_COME;
  }
}
