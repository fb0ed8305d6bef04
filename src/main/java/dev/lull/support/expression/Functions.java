package dev.lull.support.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.JsonReader;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that every expression has, and calls to those that a caller adds. */
final class Functions {

  private static final List<String> NAMES =
      List.of(
          "number",
          "json",
          "toJson",
          "join",
          "truncate",
          "time",
          "base64",
          "sum",
          "min",
          "max",
          "mean",
          "distinct",
          "sort");

  /** What parsing and printing a time costs. */
  private static final int STEPS_PER_TIME = 100;

  private Functions() {}

  static ExpressionNode call(String name, List<ExpressionNode> arguments, Vocabulary vocabulary) {
    Vocabulary.Added added = vocabulary.functions.get(name);
    if (added != null) {
      checkCount("#" + name, arguments.size(), added.arguments(), added.arguments());
      return added(added.function(), arguments);
    }
    if (!NAMES.contains(name)) {
      List<String> known =
          Stream.concat(NAMES.stream(), vocabulary.functions.keySet().stream()).toList();
      throw new InvalidInputException("unknown function #" + name + Spelling.suggest(name, known));
    }
    int least = List.of("join", "truncate", "time").contains(name) ? 2 : 1;
    checkCount("#" + name, arguments.size(), least, name.equals("time") ? 3 : least);
    ExpressionNode first = arguments.get(0);
    ExpressionNode last = arguments.get(arguments.size() - 1);
    return switch (name) {
      case "number" -> unlessNull(first, (value, e) -> number(value));
      case "json" -> unlessNull(first, (value, e) -> json(value, e.budget));
      case "toJson" -> e -> toJson(first.evaluate(e), e.budget);
      case "join" -> unlessNull(first, (list, e) -> join(list, last.evaluate(e), e.budget));
      case "truncate" -> unlessNull(first, (text, e) -> truncate(text, last.evaluate(e)));
      case "base64" -> e -> base64(first.evaluate(e), e.budget);
      case "sum" -> unlessNull(first, (list, e) -> ListFunctions.sum(list, e.budget));
      case "min" -> unlessNull(first, (list, e) -> ListFunctions.min(list, e.budget));
      case "max" -> unlessNull(first, (list, e) -> ListFunctions.max(list, e.budget));
      case "mean" -> unlessNull(first, (list, e) -> ListFunctions.mean(list, e.budget));
      case "distinct" -> unlessNull(first, (list, e) -> ListFunctions.distinct(list, e.budget));
      case "sort" -> unlessNull(first, (list, e) -> ListFunctions.sort(list, e.budget));
      default -> time(arguments);
    };
  }

  static @Nullable Number number(@Nullable Object value) {
    if (value instanceof String text) {
      return JsonValues.number(text.strip());
    }
    return value instanceof Number number ? number : null;
  }

  static void checkCount(String name, int count, int least, int most) {
    if (count < least || count > most) {
      throw new InvalidInputException(
          "%s() takes %s argument%s, not %d"
              .formatted(
                  name,
                  least == most ? least : least + " to " + most,
                  most == 1 ? "" : "s",
                  count));
    }
  }

  /** Inverts a table whose values are lists of words, so that each word finds its key. */
  static <T> Map<String, T> byName(Map<T, String> groups) {
    Map<String, T> table = new HashMap<>();
    groups.forEach(
        (shared, words) -> Stream.of(words.split(" ")).forEach(word -> table.put(word, shared)));
    return table;
  }

  private static ExpressionNode unlessNull(
      ExpressionNode argument, BiFunction<Object, Evaluation, @Nullable Object> function) {
    return evaluation -> {
      Object value = Values.plain(argument.evaluate(evaluation));
      evaluation.budget.scan(Values.size(value));
      return value == null ? null : function.apply(value, evaluation);
    };
  }

  private static ExpressionNode added(
      Vocabulary.Function function, List<ExpressionNode> arguments) {
    return evaluation -> {
      List<@Nullable Object> values = new ArrayList<>(arguments.size());
      for (ExpressionNode argument : arguments) {
        values.add(argument.evaluate(evaluation));
      }
      long size = Values.size(values);
      evaluation.budget.spend(size);
      return Values.of(function.apply(evaluation.scope, values));
    };
  }

  /** Parses text. Any other value has been parsed already, as a form's part of type JSON has. */
  private static @Nullable Object json(Object value, Budget budget) {
    if (!(value instanceof String text)) {
      return value;
    }
    budget.spend(text.length());

    return JsonValues.of(JsonReader.parse(text));
  }

  private static String toJson(@Nullable Object value, Budget budget) {
    String json = Values.json(value).toString();
    budget.checkSize(json.length());
    return json;
  }

  private static @Nullable String base64(@Nullable Object value, Budget budget) {
    if (value == null) {
      return null;
    }
    byte[] bytes = value instanceof byte[] raw ? raw : Values.text(value).getBytes(UTF_8);
    budget.make((bytes.length + 2L) / 3 * 4);
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** Null elements are left out. */
  private static String join(Object list, @Nullable Object separator, Budget budget) {
    Pieces joined = new Pieces();
    long length = 0;
    String between = Values.text(separator);
    String before = "";
    for (Object element : Values.list(list)) {
      budget.scan(Values.ELEMENT_SIZE + between.length());
      if (Values.of(element) != null) {
        String text = Values.text(element);
        length += before.length() + text.length();
        budget.checkSize(length);
        joined.add(before).add(text);
        before = between;
      }
    }
    return joined.toString();
  }

  /** Counts whole characters, so that none is cut in half. */
  private static String truncate(Object value, @Nullable Object length) {
    String text = Values.text(value);
    int most = Values.whole(length);
    if (most < 0) {
      throw new InvalidInputException("#truncate() takes a length of 0 or more");
    }
    return text.codePointCount(0, text.length()) <= most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most));
  }

  private static ExpressionNode time(List<ExpressionNode> arguments) {
    Function<Evaluation, DateTimeFormatter> format = parsed(arguments.get(1), Functions::format);
    Function<Evaluation, ZoneId> zone =
        parsed(
            arguments.size() > 2 ? arguments.get(2) : new ExpressionNode.Constant("UTC"),
            Times::zone);
    return unlessNull(
        arguments.get(0),
        (time, evaluation) -> {
          evaluation.budget.spend(STEPS_PER_TIME);
          Instant instant =
              time instanceof String text
                  ? Times.instantInText(text, evaluation.scope.zone())
                  : Times.instant(Values.text(time), evaluation.scope.zone());
          return format.apply(evaluation).format(instant.atZone(zone.apply(evaluation)));
        });
  }

  /** A fixed argument is parsed once, so that a mistake in it is found when the file is read. */
  private static <T> Function<Evaluation, T> parsed(
      ExpressionNode argument, Function<String, T> parser) {
    if (argument instanceof ExpressionNode.Constant constant) {
      T fixed = parser.apply(Values.text(constant.value()));
      return evaluation -> fixed;
    }
    return evaluation -> {
      String text = Values.text(argument.evaluate(evaluation));
      if (text.length() > 200) {
        throw new InvalidInputException("a time's pattern or zone is longer than 200 characters");
      }
      evaluation.budget.spend(STEPS_PER_TIME);
      return parser.apply(text);
    };
  }

  private static DateTimeFormatter format(String pattern) {
    String advice = "; write it like 'yyyy-MM-dd HH:mm' or 'EEE d MMM'";
    String letters = pattern.replaceAll("'[^']*'", "");
    // These are the week's year and the day of the year, which are right often enough to mislead.
    if (pattern.isEmpty()
        || letters.contains("%")
        || (letters.contains("Y") && !letters.contains("w"))
        || (letters.contains("D") && letters.contains("M"))) {
      throw new InvalidInputException("'" + pattern + "' would not print the date" + advice);
    }
    try {
      return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("'" + pattern + "' is not a pattern for a time" + advice);
    }
  }
}
