package dev.lull.source.postgres;

import dev.lull.support.json.JsonReader;
import dev.lull.support.json.JsonWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * A column's type, and how its text in the log becomes the JSON that {@code to_json} gives.
 *
 * @param sql the type as a cast names it
 * @param writer null for a type that only the server can convert, such as a composite
 */
record ColumnType(String sql, @Nullable ValueWriter writer) {

  @FunctionalInterface
  interface ValueWriter {
    void write(String text, StringBuilder json);
  }

  /** The writer for text that is JSON already. */
  static final ValueWriter JSON = (text, json) -> json.append(JsonReader.compact(text));

  private static final String TYPE =
      """
      SELECT format_type(oid, -1) AS name, typbasetype, typelem, typdelim,
             typoutput = 'array_out'::regproc AS is_array,
             typtype = 'c' OR typoutput IN ('int2vectorout'::regproc, 'oidvectorout'::regproc)
               OR EXISTS (SELECT FROM pg_cast WHERE castsource = t.oid AND casttarget = 'json'::regtype
                          AND castmethod = 'f' AND t.oid >= 16384) AS needs_server
      FROM pg_type t WHERE oid = ?::oid
      """;

  /** Looks a type up. One that has been dropped since is read as text. */
  static ColumnType read(SourceConnection database, long oid) throws SQLException {
    return database
        .list(TYPE, row -> new ColumnType(row.getString("name"), writer(database, oid, row)), oid)
        .stream()
        .findAny()
        .orElse(new ColumnType("text", JsonWriter::quote));
  }

  private static @Nullable ValueWriter writer(SourceConnection database, long oid, ResultSet type)
      throws SQLException {
    if (type.getLong("typbasetype") != 0) {
      return read(database, type.getLong("typbasetype")).writer;
    }
    if (type.getBoolean("is_array")) {
      ValueWriter element = read(database, type.getLong("typelem")).writer;
      return element == null
          ? null
          : new ArrayWriter(element, type.getString("typdelim").charAt(0));
    }
    if (type.getBoolean("needs_server")) {
      return null;
    }
    return switch ((int) oid) {
      case Oid.BOOL -> (text, json) -> json.append(text.equals("t"));
      case Oid.INT2, Oid.INT4, Oid.INT8, Oid.FLOAT4, Oid.FLOAT8, Oid.NUMERIC -> ColumnType::number;
      case Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> ColumnType::timestamp;
      case Oid.JSON, Oid.JSONB -> JSON;
      default -> JsonWriter::quote;
    };
  }

  /** NaN and the infinities become strings. */
  private static void number(String text, StringBuilder json) {
    if (Character.isDigit(text.charAt(text.length() - 1))) {
      json.append(text);
    } else {
      JsonWriter.quote(text, json);
    }
  }

  /** The session is in UTC, so {@code 2027-01-02 03:04:05+00} gains only a T and the minutes. */
  private static void timestamp(String text, StringBuilder json) {
    int space = text.indexOf(' ');
    String iso = space < 0 ? text : text.substring(0, space) + 'T' + text.substring(space + 1);
    json.append('"').append(iso.replace("+00", "+00:00")).append('"');
  }
}
