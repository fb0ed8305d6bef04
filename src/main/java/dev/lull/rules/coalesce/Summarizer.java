package dev.lull.rules.coalesce;

import static dev.lull.support.text.Text.word;

import dev.lull.rules.event.Event;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Values;
import dev.lull.support.json.Canonical;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A rule's {@code summarize}: the expressions that give each event its {@link Summary}. */
record Summarizer(Map<String, Formula> formulas) {

  static final Summarizer NONE = new Summarizer(Map.of());

  private static final int MAX_FIGURES = 50;
  private static final int MAX_EVENT_BYTES = 16 << 10;

  private static final Map<Summary.Operation, Key<Expression>> OPERATIONS =
      new TreeMap<>(
          Map.of(
              Summary.Operation.SUM, key("sum", "The exact sum of this number."),
              Summary.Operation.MIN, key("min", "The lowest of this number."),
              Summary.Operation.MAX, key("max", "The highest of this number."),
              Summary.Operation.MEAN, key("mean", "The mean of this number."),
              Summary.Operation.FIRST, key("first", "The first value of this that is not null."),
              Summary.Operation.COUNT, key("count", "How many events this condition holds for."),
              Summary.Operation.DISTINCT,
                  key("distinct", "The first 1,000 different values of this.")));

  static final Kind<Summarizer> KIND =
      Kind.group(new Keys(List.copyOf(OPERATIONS.values())))
          .readBy(Summarizer::formula)
          .byName()
          .map(Summarizer::of);

  record Formula(Summary.Operation operation, Expression expression) {}

  /** The summary of one event. {@code at} is its time under {@code time: event}. */
  Summary summarize(Event event, @Nullable Instant at) {
    if (formulas.isEmpty()) {
      return Summary.NONE;
    }
    List<Summary.Figure> figures = new ArrayList<>(formulas.size());
    formulas.forEach(
        (name, formula) -> {
          try {
            figures.add(figure(name, formula, event, at));
          } catch (InvalidInputException e) {
            throw e.at("summarize." + name);
          }
        });
    Summary summary = new Summary(figures);
    if (summary.bytes() > MAX_EVENT_BYTES) {
      throw new InvalidInputException("summarize: the event's values come to more than 16 KB");
    }
    return summary;
  }

  /** The settings as one text, which is null if there are none. */
  @Nullable String text() {
    List<List<String>> all = new ArrayList<>();
    formulas.forEach(
        (name, formula) ->
            all.add(List.of(name, word(formula.operation), formula.expression.toString())));
    return all.isEmpty() ? null : Json.of(all).toString();
  }

  private static Summary.Figure figure(
      String name, Formula formula, Event event, @Nullable Instant at) {
    Summary.Operation operation = formula.operation;
    Object value =
        operation == Summary.Operation.COUNT
            ? (formula.expression.holds(event) ? Boolean.TRUE : null)
            : formula.expression.value(event);
    if (value == null) {
      return Summary.Figure.empty(name, operation);
    }
    return switch (operation) {
      case COUNT -> Summary.Figure.ofNumber(name, operation, 1, BigDecimal.ZERO);
      case SUM, MIN, MAX, MEAN ->
          Summary.Figure.ofNumber(name, operation, 1, Values.decimal(value));
      case FIRST -> Summary.Figure.ofValue(name, operation, Values.json(value).toString(), at);
      case DISTINCT ->
          Summary.Figure.ofValue(name, operation, Canonical.of(Values.json(value)), null);
    };
  }

  private static Summarizer of(Map<String, Formula> formulas) {
    if (formulas.isEmpty() || formulas.size() > MAX_FIGURES) {
      throw new InvalidInputException(
          "takes 1 to " + MAX_FIGURES + " named figures, as in {total: {sum: data.amount}}");
    }
    return new Summarizer(formulas);
  }

  private static Formula formula(Setting setting) {
    if (!setting.isMap()) {
      throw setting.error(
          "each figure has a name and an operation, as in {total: {sum: data.amount}}");
    }
    Section section = setting.section();
    List<Formula> written = new ArrayList<>();
    OPERATIONS.forEach(
        (operation, key) ->
            section.find(key).ifPresent(of -> written.add(new Formula(operation, of))));
    section.rejectUnknownKeys();
    if (written.size() != 1) {
      throw section.error("takes exactly one of sum, min, max, mean, first, count and distinct");
    }
    return written.get(0);
  }

  private static Key<Expression> key(String name, String description) {
    return Key.of(name, Kind.expression(Event.FIELDS), description);
  }
}
