package dev.lull.rules.coalesce;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The running figures of a rule's {@code summarize}. Each event has a summary of its own, and a
 * window's is the sum of those. Its size does not depend on how many events it stands for.
 */
public record Summary(List<Figure> figures) {

  public static final Summary NONE = new Summary(List.of());

  /** A window closes before its summary outgrows this, since each event rewrites the summary. */
  public static final int MAX_BYTES = 110 << 10;

  static final int MAX_DISTINCT = 1000;

  enum Operation {
    SUM,
    MIN,
    MAX,
    MEAN,
    FIRST,
    COUNT,
    DISTINCT
  }

  /**
   * One figure's state. Each operation uses only some of the fields.
   *
   * @param count how many events gave a value, or met the condition
   * @param number the sum, minimum or maximum
   * @param values the first value or the distinct ones, as JSON texts in order of arrival
   * @param at when the first value occurred, under {@code time: event}
   */
  record Figure(
      String name,
      Operation operation,
      long count,
      BigDecimal number,
      Set<String> values,
      int valueBytes,
      @Nullable Instant at) {

    static Figure ofNumber(String name, Operation operation, long count, BigDecimal number) {
      return new Figure(name, operation, count, number, Set.of(), 0, null);
    }

    static Figure ofValue(String name, Operation operation, String json, @Nullable Instant at) {
      return new Figure(
          name,
          operation,
          1,
          BigDecimal.ZERO,
          Set.of(json),
          Json.trusted(json).byteLength() + 1,
          at);
    }

    static Figure empty(String name, Operation operation) {
      return ofNumber(name, operation, 0, BigDecimal.ZERO);
    }

    Figure plus(Figure later) {
      if (count == 0 || later.count == 0) {
        return count == 0 ? later : this;
      }
      return switch (operation) {
        case SUM, MEAN, COUNT ->
            ofNumber(name, operation, count + later.count, number.add(later.number));
        case MIN -> later.number.compareTo(number) < 0 ? later : this;
        case MAX -> later.number.compareTo(number) > 0 ? later : this;
        case FIRST -> at != null && later.at != null && later.at.isBefore(at) ? later : this;
        case DISTINCT ->
            values.size() >= MAX_DISTINCT || values.containsAll(later.values)
                ? this
                : withMore(later);
      };
    }

    private Figure withMore(Figure later) {
      Set<String> all = new LinkedHashSet<>(values);
      all.addAll(later.values);
      return new Figure(
          name, operation, all.size(), number, all, valueBytes + later.valueBytes, at);
    }

    private @Nullable Object result() {
      return switch (operation) {
        case COUNT -> count;
        case SUM -> plain(number);
        case MIN, MAX -> count == 0 ? null : plain(number);
        case MEAN ->
            count == 0
                ? null
                : plain(number.divide(BigDecimal.valueOf(count), MathContext.DECIMAL64));
        case FIRST -> jsonValues().stream().findFirst().orElse(null);
        case DISTINCT -> jsonValues();
      };
    }

    private List<Json> jsonValues() {
      return values.stream().map(Json::trusted).toList();
    }

    private static Json plain(BigDecimal number) {
      return Json.trusted(number.toPlainString());
    }
  }

  /** Reads what {@link #stored} gave. */
  public static Summary restore(@Nullable String stored) {
    return stored == null
        ? NONE
        : new Summary(Json.trusted(stored).elements().map(Summary::restoreFigure).toList());
  }

  /** The stored form, which is null for {@link #NONE}. */
  public @Nullable String stored() {
    if (figures.isEmpty()) {
      return null;
    }
    // This runs for each key of each commit, so it builds no values in between.
    StringBuilder out = new StringBuilder(bytes());
    for (Figure figure : figures) {
      JsonWriter.quote(figure.name, out.append(out.isEmpty() ? "[[" : ",["));
      out.append(",\"").append(figure.operation.name()).append("\",").append(figure.count);
      out.append(",\"")
          .append(figure.number)
          .append("\",[")
          .append(String.join(",", figure.values));
      JsonWriter.append(figure.at, out.append("],")).append(']');
    }
    return out.append(']').toString();
  }

  /** About how many bytes the stored form has. */
  public int bytes() {
    int bytes = 0;
    for (Figure figure : figures) {
      bytes += 64 + figure.name.length() + figure.number.precision() + figure.valueBytes;
    }
    return bytes;
  }

  /** Forgets the values that were copied from events, for an erasure. The arithmetic stays. */
  public Summary withoutValues() {
    return new Summary(
        figures.stream()
            .map(
                figure ->
                    figure.values.isEmpty() ? figure : Figure.empty(figure.name, figure.operation))
            .toList());
  }

  /** Adds the summary of a later event, which the same rule made. */
  Summary plus(Summary later) {
    if (figures.isEmpty()) {
      return later;
    }
    List<Figure> sums = new ArrayList<>(figures.size());
    for (int i = 0; i < figures.size(); i++) {
      sums.add(figures.get(i).plus(later.figures.get(i)));
    }
    return new Summary(sums);
  }

  /** The value of {@code meta.summary}. */
  Json results() {
    Map<String, @Nullable Object> results = new LinkedHashMap<>();
    figures.forEach(figure -> results.put(figure.name, figure.result()));
    return Json.of(results);
  }

  private static Figure restoreFigure(Json stored) {
    List<Json> fields = stored.elements().toList();
    return new Figure(
        fields.get(0).asText(),
        Operation.valueOf(fields.get(1).asText()),
        fields.get(2).asLong(),
        new BigDecimal(fields.get(3).asText()),
        fields
            .get(4)
            .elements()
            .map(Json::toString)
            .collect(Collectors.toCollection(LinkedHashSet::new)),
        fields.get(4).byteLength() - 1,
        fields.get(5).isNull() ? null : Instant.parse(fields.get(5).asText()));
  }
}
