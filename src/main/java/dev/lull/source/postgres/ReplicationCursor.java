package dev.lull.source.postgres;

import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The cursor of a source that follows tables.
 *
 * @param storedAt when the position was stored, for naming a gap
 * @param databaseChangedAt the last change of Lull's own database that the position allows for
 * @param publication the publication's oid
 * @param members the oid of each table's membership in the publication
 * @param unread the tables whose snapshot is not complete, in the order of reading
 * @param lastKey where {@link TableSnapshot} has come to in the first of those, or empty
 */
record ReplicationCursor(
    String slot,
    ReadPosition position,
    Instant storedAt,
    Instant databaseChangedAt,
    long publication,
    Map<TableName, Long> members,
    List<TableName> unread,
    List<String> lastKey) {

  static Optional<ReplicationCursor> read(Json stored) {
    if (stored.at("slot").isNull()) {
      return Optional.empty();
    }
    Map<TableName, Long> members = new HashMap<>();
    stored
        .at("members")
        .forEachMember((table, oid) -> members.put(TableName.parse(table), oid.asLong()));
    return Optional.of(
        new ReplicationCursor(
            stored.at("slot").asText(),
            ReadPosition.read(stored.at("position")),
            Instant.parse(stored.at("stored_at").asText()),
            Instant.parse(stored.at("database_changed_at").asText()),
            stored.at("publication").asLong(),
            members,
            stored.at("unread").elements().map(Json::asText).map(TableName::parse).toList(),
            stored.at("last_key").elements().map(Json::asText).toList()));
  }

  ReplicationCursor at(ReadPosition next, Instant now) {
    return next.equals(position)
        ? this
        : new ReplicationCursor(
            slot, next, now, databaseChangedAt, publication, members, unread, lastKey);
  }

  ReplicationCursor afterDatabaseChange(Instant changedAt) {
    return new ReplicationCursor(
        slot, position, storedAt, changedAt, publication, members, unread, lastKey);
  }

  ReplicationCursor withMembers(Map<TableName, Long> present) {
    return new ReplicationCursor(
        slot, position, storedAt, databaseChangedAt, publication, present, unread, lastKey);
  }

  ReplicationCursor withUnread(List<TableName> tables, List<String> key) {
    return new ReplicationCursor(
        slot, position, storedAt, databaseChangedAt, publication, members, tables, key);
  }

  Json toJson() {
    Map<String, Long> oids = new TreeMap<>();
    members.forEach((table, oid) -> oids.put(table.sql(), oid));
    return Json.object(
        "slot", slot,
        "position", position.toJson(),
        "stored_at", storedAt,
        "database_changed_at", databaseChangedAt,
        "publication", publication,
        "members", oids,
        "unread", unread.stream().map(TableName::sql).toList(),
        "last_key", lastKey);
  }
}
