package dev.lull.source.postgres;

import static java.util.stream.Collectors.joining;

import dev.lull.source.Mapping;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.database.Sql;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code postgres} source that follows its {@code tables} through logical replication. */
public final class TablesFetcher implements PostgresFetcher {

  enum Start {
    NOW,
    SNAPSHOT
  }

  static final Key<List<TableName>> TABLES =
      Key.of(
          "tables",
          TableName.KIND.oneOrMore(),
          "The tables whose changes become events, such as orders or billing.invoices.");
  static final Key<Start> START =
      Key.of(
              "start",
              Kind.oneOf(Start.class),
              "With snapshot, a table's present rows are released before its changes.")
          .orElse("now");
  static final Key<Mapping> MAP = Mapping.key(List.of("old", "table", "action"));

  static final Keys KEYS = Keys.of(TABLES, START, MAP);

  /** A name may have 63 bytes, and a slot's name adds to the publication's. */
  private static final int LONGEST_NAME = 30;

  final String name;
  final DatabaseAddress address;
  final List<TableName> tables;
  final Start start;
  final @Nullable Mapping mapping;
  final Publication publication;

  TablesFetcher(String name, DatabaseAddress address, Section section) {
    this.name = name;
    this.address = address;
    this.tables = section.require(TABLES).stream().distinct().toList();
    this.start = section.require(START);
    this.mapping = section.find(MAP).orElse(null);
    this.publication = new Publication("lull_" + identifier(name), tables);
  }

  @Override
  public Session open(Progress progress) {
    return new ReplicationSession(this, progress);
  }

  @Override
  public EventTypes eventTypes() {
    if (mapping != null && mapping.sets(Mapping.Field.EVENT_TYPE)) {
      return EventTypes.ANY;
    }
    return EventTypes.of(
        tables.stream()
            .flatMap(table -> Stream.of(RowAction.values()).map(action -> action.eventType(table)))
            .toArray(String[]::new));
  }

  @Override
  public String setupSql() {
    String role = address.user() == null ? "lull" : Sql.identifier(address.user());
    String schemas =
        tables.stream()
            .map(table -> Sql.identifier(table.schema()))
            .distinct()
            .collect(joining(", "));
    return """
        -- Run this as a superuser in the database %1$s.
        -- Unless "SHOW wal_level" gives logical, also run the next line and restart the server:
        -- ALTER SYSTEM SET wal_level = logical;
        ALTER ROLE %2$s REPLICATION;
        GRANT USAGE ON SCHEMA %3$s TO %2$s;
        GRANT SELECT ON %4$s TO %2$s;
        %5$s"""
        .formatted(
            address,
            role,
            schemas,
            tables.stream().map(TableName::sql).collect(joining(", ")),
            publication.script(tables));
  }

  /** The source's name in the characters that a slot's name may have, and still unique. */
  private static String identifier(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
    return plain.equals(name) && name.length() <= LONGEST_NAME
        ? name
        : plain.substring(0, Math.min(plain.length(), LONGEST_NAME - 7))
            + "_"
            + Text.fingerprint(name).toString().substring(0, 6);
  }
}
