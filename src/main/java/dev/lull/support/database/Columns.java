package dev.lull.support.database;

import static java.util.stream.Collectors.joining;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import org.postgresql.util.PGobject;

/**
 * Rows as one array for each column, to be passed to {@code unnest}. The arrays go in PostgreSQL's
 * binary format: otherwise the driver would print and quote every uuid, time and payload, and the
 * server would parse them back. The busiest statements unnest in the select list, which does not
 * copy each array to a store first.
 *
 * <p>A column of nothing but nulls is sent empty. {@code unnest} pads it, so unnest it beside a
 * column that is never null.
 */
public final class Columns<T> {

  /** The types that the driver must be told to send in binary. */
  static final String ARRAY_TYPES =
      IntStream.of(Oid.UUID_ARRAY, Oid.TIMESTAMPTZ_ARRAY, Oid.JSON_ARRAY, Oid.BYTEA_ARRAY)
          .mapToObj(String::valueOf)
          .collect(joining(","));

  private static final long SECONDS_TO_2000 = 946_684_800;

  private final Collection<T> rows;
  private final List<PGobject> arrays = new ArrayList<>();

  private Columns(Collection<T> rows) {
    this.rows = rows;
  }

  public static <T> Columns<T> of(Collection<T> rows) {
    return new Columns<>(rows);
  }

  public static Columns<Long> ofNumbers(Collection<Long> numbers) {
    return of(numbers).number(number -> number);
  }

  public static Columns<UUID> ofUuids(Collection<UUID> ids) {
    return of(ids).uuid(id -> id);
  }

  public Columns<T> number(Function<T, @Nullable Long> column) {
    return add("_int8", Oid.INT8, column, (number, array) -> array.next(8).putLong(number));
  }

  public Columns<T> uuid(Function<T, @Nullable UUID> column) {
    return add(
        "_uuid",
        Oid.UUID,
        column,
        (id, array) ->
            array
                .next(16)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits()));
  }

  public Columns<T> instant(Function<T, @Nullable Instant> column) {
    return add(
        "_timestamptz",
        Oid.TIMESTAMPTZ,
        column,
        (at, array) ->
            array
                .next(8)
                .putLong(
                    (at.getEpochSecond() - SECONDS_TO_2000) * 1_000_000 + at.getNano() / 1000));
  }

  public Columns<T> text(Function<T, @Nullable String> column) {
    return add("_text", Oid.TEXT, column, (text, array) -> array.add(Text.storable(text)));
  }

  public Columns<T> bytes(Function<T, byte @Nullable []> column) {
    return add("_bytea", Oid.BYTEA, column, (bytes, array) -> array.next(bytes.length).put(bytes));
  }

  public Columns<T> json(Function<T, @Nullable Json> column) {
    return add("_json", Oid.JSON, column, (json, array) -> array.add(json));
  }

  List<PGobject> arrays() {
    return arrays;
  }

  private <V> Columns<T> add(
      String arrayType,
      int elementType,
      Function<T, @Nullable V> column,
      BiConsumer<V, BinaryArray> encoder) {
    BinaryArray array = new BinaryArray(arrayType, elementType, rows.size());
    for (T row : rows) {
      V value = column.apply(row);
      if (value == null) {
        array.addNull();
      } else {
        encoder.accept(value, array);
      }
    }
    arrays.add(array);
    return this;
  }
}
