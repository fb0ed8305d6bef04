package dev.lull.source.postgres;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source's catalog has it now. The log may still hold changes from before its last
 * {@code ALTER TABLE}, which a {@link Relation} describes.
 *
 * @param key the columns of its primary key, or else of its replica identity's index, in order
 */
record SourceTable(
    TableName name, long oid, boolean isPartitioned, List<Attribute> attributes, List<String> key) {

  /**
   * @param type the column's type as a cast names it
   * @param generatedAs the expression of a generated column
   */
  record Attribute(String name, String type, @Nullable String generatedAs) {}

  /** A table that has been dropped has no attributes. */
  static SourceTable read(SourceConnection database, TableName name, long oid) throws SQLException {
    return new SourceTable(
        name,
        oid,
        database.texts("SELECT relkind FROM pg_class WHERE oid = ?::oid", oid).contains("p"),
        database.list(
            """
            SELECT attname, format_type(atttypid, atttypmod), pg_get_expr(adbin, adrelid) FROM pg_attribute
            LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) AND attgenerated <> ''
            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """,
            row -> new Attribute(row.getString(1), row.getString(2), row.getString(3)),
            oid),
        database.texts(
            """
            SELECT attname
            FROM (SELECT * FROM pg_index WHERE indrelid = ?::oid AND (indisprimary OR indisreplident)
                  ORDER BY indisprimary DESC LIMIT 1) key,
                 unnest(indkey) WITH ORDINALITY AS part (number, place), pg_attribute
            WHERE (attrelid, attnum) = (indrelid, number) AND place <= indnkeyatts ORDER BY place
            """,
            oid));
  }

  /** The table for a FROM clause. Tables that inherit from it are left out, and partitions not. */
  String sql() {
    return (isPartitioned ? "" : "ONLY ") + name.sql();
  }

  int positionOf(String column) {
    return attributes.stream().map(Attribute::name).toList().indexOf(column);
  }
}
