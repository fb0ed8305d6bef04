package dev.lull.source.postgres;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * Brings the source's database and the stored cursor in line before a session reads anything: it
 * checks the set-up, publishes the tables, makes or verifies the slot, and begins any snapshot.
 */
final class ReplicationStart {

  /** Opens connections that end with the session. */
  @FunctionalInterface
  interface ConnectionFactory {
    SourceConnection connect(Map<String, String> driverProperties) throws SQLException;
  }

  record Started(
      ReplicationCursor cursor,
      List<SourceTable> tables,
      PGReplicationStream stream,
      @Nullable TableSnapshot snapshot) {}

  /** A slot that was just made, and the name of the snapshot at the point where it begins. */
  record NewSlot(String name, LogSequenceNumber lsn, String snapshot) {}

  /** Making a slot waits for all running transactions, however long they take. */
  private static final Map<String, String> REPLICATION =
      Map.of(
          "replication", "database",
          "preferQueryMode", "simple",
          "assumeMinServerVersion", "10",
          "socketTimeout", "0");

  private static final int STATUS_INTERVAL_SECONDS = 10;

  private final TablesFetcher source;
  private final Progress progress;
  private final SourceConnection database;
  private final ConnectionFactory connections;
  private final SetupCheck check;
  private final ReplicationSlots slots;
  private final SlotWatch watch;

  ReplicationStart(
      TablesFetcher source,
      Progress progress,
      SourceConnection database,
      ConnectionFactory connections) {
    this.source = source;
    this.progress = progress;
    this.database = database;
    this.connections = connections;
    this.check = new SetupCheck(database);
    this.slots = new ReplicationSlots(database);
    this.watch = new SlotWatch(source, progress, database);
  }

  Started run() throws SQLException {
    check.server(progress);
    Optional<ReplicationCursor> stored = ReplicationCursor.read(progress.cursor());
    if (stored.isPresent()) {
      watch.verify(stored.get());
    }
    // The slot's status is stored even if the session fails below, since its log then piles up.
    progress.commit();
    SourceConnection replication = connectForReplication();
    long timeline = replication.list("IDENTIFY_SYSTEM", row -> row.getLong("timeline")).get(0);
    database.execute("SET TimeZone = 'UTC'");
    List<SourceTable> tables = new ArrayList<>();
    for (TableName table : source.tables) {
      tables.add(check.table(table));
    }
    // The server reads the publication as it was at each change, so it must be older than the slot.
    Map<TableName, Long> members = source.publication.complete(database);
    Instant now =
        database.list("SELECT clock_timestamp()", row -> row.getTimestamp(1).toInstant()).get(0);

    NewSlot created = null;
    ReplicationCursor cursor;
    if (stored.isPresent()) {
      cursor = watch.followTimeline(stored.get(), timeline, replication);
      cursor = watch.followDatabaseChange(cursor);
    } else {
      created = createOwnSlot(replication);
      cursor = firstCursor(created, timeline);
    }
    cursor = follow(cursor, members);
    progress.moveCursor(cursor.toJson());
    watch.verify(cursor);
    warnOfOtherSlots(cursor.slot());
    progress.commit();
    TableSnapshot snapshot =
        cursor.unread().isEmpty() ? null : beginSnapshot(cursor, tables, created, replication, now);
    return new Started(cursor, tables, stream(replication, cursor), snapshot);
  }

  private SourceConnection connectForReplication() throws SQLException {
    try {
      SourceConnection replication = connections.connect(REPLICATION);
      replication.execute("IDENTIFY_SYSTEM");
      // The log's values are written out under this session's settings.
      replication.execute("SET TimeZone = 'UTC'");
      replication.liftTimeouts();
      return replication;
    } catch (SQLException e) {
      throw check.refusedReplication(e, source.address);
    }
  }

  /** An earlier slot of this source is left over from a reset, or from a crash during this call. */
  private NewSlot createOwnSlot(SourceConnection replication) throws SQLException {
    for (String former : slots.idle("^" + ownPrefix())) {
      slots.drop(former);
    }
    return createSlot(replication, false);
  }

  private ReplicationCursor firstCursor(NewSlot slot, long timeline) throws SQLException {
    return new ReplicationCursor(
        slot.name(),
        ReadPosition.at(timeline, slot.lsn()),
        progress.now(),
        progress.databaseChangedAt(),
        source.publication.oid(database),
        Map.of(),
        List.of(),
        List.of());
  }

  /** Takes in the tables that are new to the source or were replaced, and lets go of the others. */
  private ReplicationCursor follow(ReplicationCursor cursor, Map<TableName, Long> members) {
    boolean takesSnapshots = source.start == TablesFetcher.Start.SNAPSHOT;
    List<TableName> added = new ArrayList<>();
    for (TableName table : source.tables) {
      Long before = cursor.members().get(table);
      if (!Objects.equals(before, members.get(table))) {
        added.add(table);
        if (before != null) {
          progress.warn(
              "table " + table,
              table
                  + " was replaced or taken out of the publication, so Lull has missed its changes until now",
              takesSnapshots ? "its present rows are released again" : watch.recovery());
        }
      }
    }
    cursor.members().keySet().stream()
        .filter(table -> !members.containsKey(table))
        .forEach(table -> source.publication.remove(table, database, progress));

    List<TableName> goOn =
        cursor.unread().stream()
            .filter(table -> members.containsKey(table) && !added.contains(table))
            .toList();
    boolean resumesTable = !goOn.isEmpty() && goOn.get(0).equals(cursor.unread().get(0));
    return cursor
        .withMembers(members)
        .withUnread(
            takesSnapshots ? Stream.concat(goOn.stream(), added.stream()).toList() : List.of(),
            resumesTable ? cursor.lastKey() : List.of());
  }

  /**
   * Only a new slot gives a snapshot at a known point of the log, so a later one borrows a slot.
   */
  private TableSnapshot beginSnapshot(
      ReplicationCursor cursor,
      List<SourceTable> tables,
      @Nullable NewSlot ownSlot,
      SourceConnection replication,
      Instant now)
      throws SQLException {
    NewSlot slot = ownSlot != null ? ownSlot : createSlot(replication, true);
    List<SourceTable> unread =
        cursor.unread().stream().map(name -> tables.get(source.tables.indexOf(name))).toList();
    TableSnapshot snapshot =
        new TableSnapshot(
            connections.connect(Map.of("socketTimeout", "0")), slot, now, unread, cursor.lastKey());
    if (ownSlot == null) {
      replication.driver().getReplicationAPI().dropReplicationSlot(slot.name());
    }
    return snapshot;
  }

  private NewSlot createSlot(SourceConnection replication, boolean isTemporary)
      throws SQLException {
    String name = ownPrefix() + UUID.randomUUID().toString().substring(0, 6);
    // Standbys copy only a slot that is marked for failover, which the driver's builder cannot do.
    String command =
        "CREATE_REPLICATION_SLOT %s %s LOGICAL pgoutput (SNAPSHOT 'export'%s)"
            .formatted(
                name,
                isTemporary ? "TEMPORARY" : "",
                isTemporary || database.majorVersion() < 17 ? "" : ", FAILOVER");
    try {
      return replication
          .list(
              command,
              row ->
                  new NewSlot(
                      name,
                      LogSequenceNumber.valueOf(row.getString("consistent_point")),
                      row.getString("snapshot_name")))
          .get(0);
    } catch (SQLException e) {
      if ("53400".equals(e.getSQLState())) {
        throw new FetchException(
            "the server has no free replication slot",
            "drop one that is unused, or " + check.raise("max_replication_slots"));
      }
      throw e;
    }
  }

  private PGReplicationStream stream(SourceConnection replication, ReplicationCursor cursor)
      throws SQLException {
    slots.evictFormerReader(cursor.slot());
    try {
      return replication
          .driver()
          .getReplicationAPI()
          .replicationStream()
          .logical()
          .withSlotName(cursor.slot())
          .withStartPosition(cursor.position().lsn())
          .withSlotOption("proto_version", 1)
          .withSlotOption("publication_names", source.publication.name())
          .withStatusInterval(STATUS_INTERVAL_SECONDS, TimeUnit.SECONDS)
          // The driver must confirm nothing by itself, or a restore of Lull could not be noticed.
          .withAutomaticFlush(false)
          .start();
    } catch (SQLException e) {
      if ("55006".equals(e.getSQLState())) {
        throw new FetchException(
            "the slot " + cursor.slot() + " is in use by another program",
            "stop that, or run: SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = '%s';"
                .formatted(cursor.slot()));
      }
      throw e;
    }
  }

  /** A gateway whose own database was deleted leaves a slot that nothing else would report. */
  private void warnOfOtherSlots(String own) throws SQLException {
    for (String other : slots.idle("^" + source.publication.name() + "_[0-9a-f]{8}_[0-9a-f]{6}$")) {
      if (!other.equals(own)) {
        progress.warn(
            "slot " + other,
            "nobody reads the slot "
                + other
                + ", which a source of this name made, so the log piles up",
            "if its gateway is gone for good, run: " + ReplicationSlots.removal(other));
      }
    }
  }

  /** The source's id keeps its slots apart from those of another gateway's source of that name. */
  private String ownPrefix() {
    return source.publication.name() + "_" + progress.id().toString().substring(0, 8) + "_";
  }
}
