package dev.lull.support.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The present row of a result. */
public final class Row {

  private static final int LONG_TEXT = 1 << 20;

  private final ResultSet results;

  @FunctionalInterface
  private interface Getter<T extends @Nullable Object> {
    T get() throws SQLException;
  }

  Row(ResultSet results) {
    this.results = results;
  }

  public long number(String column) {
    return read(() -> results.getLong(column));
  }

  public int integer(String column) {
    return Math.toIntExact(number(column));
  }

  public boolean flag(String column) {
    return read(() -> results.getBoolean(column));
  }

  public UUID uuid(String column) {
    return read(() -> results.getObject(column, UUID.class));
  }

  public byte[] bytes(String column) {
    return read(() -> results.getBytes(column));
  }

  public Json json(String column) {
    // The driver's own decoding takes five times the size of a text beyond Latin-1.
    byte[] stored = read(() -> results.getBytes(column));
    return Json.trusted(
        stored.length > LONG_TEXT
            ? Text.decode(stored, UTF_8)
            : read(() -> results.getString(column)));
  }

  public String text(String column) {
    return requireNonNull(textOrNull(column), column);
  }

  public Instant instant(String column) {
    return requireNonNull(instantOrNull(column), column);
  }

  public @Nullable Json jsonOrNull(String column) {
    return read(() -> results.getBytes(column) == null) ? null : json(column);
  }

  public @Nullable Long numberOrNull(String column) {
    long number = number(column);
    return read(results::wasNull) ? null : number;
  }

  public @Nullable String textOrNull(String column) {
    String stored = this.<@Nullable String>read(() -> results.getString(column));
    return stored == null ? null : Text.restore(stored);
  }

  public @Nullable Instant instantOrNull(String column) {
    OffsetDateTime time =
        this.<@Nullable OffsetDateTime>read(() -> results.getObject(column, OffsetDateTime.class));
    return time == null ? null : time.toInstant();
  }

  private <T extends @Nullable Object> T read(Getter<T> getter) {
    try {
      return getter.get();
    } catch (SQLException e) {
      throw new DatabaseException("cannot read a row", e);
    }
  }
}
