package dev.lull.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.body.BodyFormats;
import dev.lull.source.body.Csv;
import dev.lull.source.body.Xml;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Values;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that a source's expressions have beside the usual ones. */
public final class SourceFunctions {

  private SourceFunctions() {}

  public static Vocabulary vocabulary(List<String> names) {
    Vocabulary vocabulary = Vocabulary.of(List.copyOf(names));
    vocabulary = with(vocabulary, "text", SourceFunctions::text);
    vocabulary =
        vocabulary.with("latest", 1, (scope, arguments) -> latest(arguments.get(0), scope.zone()));
    vocabulary = with(vocabulary, "csv", text -> Csv.read(Values.text(text)).get());
    vocabulary = with(vocabulary, "jsonOrText", SourceFunctions::jsonOrText);
    vocabulary = with(vocabulary, "fromBase64", SourceFunctions::fromBase64);
    vocabulary = with(vocabulary, "sha256", SourceFunctions::sha256);
    return vocabulary.with("sortedFields", 1, (scope, arguments) -> sortedFields(arguments.get(0)));
  }

  public static Expression expression(Setting written, List<String> names) {
    return written.as(text -> new Expression(text, vocabulary(names)));
  }

  /** Adds a function of one argument, which gives null for null. */
  private static Vocabulary with(
      Vocabulary vocabulary, String name, Function<Object, @Nullable Object> function) {
    return vocabulary.with(
        name,
        1,
        (scope, arguments) -> {
          Object argument = arguments.get(0);
          return argument == null ? null : function.apply(argument);
        });
  }

  private static @Nullable String text(Object value) {
    Object plain = value instanceof Map ? JsonValues.of(Xml.textOf(Values.json(value))) : value;
    return plain instanceof String || plain instanceof Number ? Values.text(plain) : null;
  }

  private static @Nullable String latest(@Nullable Object times, ZoneId zone) {
    Instant latest = null;
    for (Object written : times instanceof List<?> list ? list : Collections.singletonList(times)) {
      Instant time = written == null ? null : timeOrNull(Values.text(written), zone);
      if (time != null && (latest == null || time.isAfter(latest))) {
        latest = time;
      }
    }
    return latest == null ? null : latest.toString();
  }

  private static @Nullable Instant timeOrNull(String text, ZoneId zone) {
    try {
      return Times.instant(text, zone);
    } catch (InvalidInputException notATime) {
      return null;
    }
  }

  private static Object jsonOrText(Object value) {
    return value instanceof String text ? BodyFormats.jsonOrText(text) : value;
  }

  private static @Nullable String fromBase64(Object value) {
    String standard = Values.text(value).replace('-', '+').replace('_', '/');
    try {
      return Text.decode(Base64.getDecoder().decode(standard), UTF_8);
    } catch (IllegalArgumentException | InvalidInputException notEncodedText) {
      return null;
    }
  }

  private static String sha256(Object value) {
    byte[] bytes = value instanceof byte[] raw ? raw : Values.text(value).getBytes(UTF_8);
    return HexFormat.of().formatHex(Text.sha256(bytes));
  }

  /**
   * Joins a form's names and values in order. Any other body is refused, as it would go unsigned.
   */
  private static String sortedFields(@Nullable Object form) {
    if (!(form instanceof Map<?, ?> fields)) {
      throw new InvalidInputException("#sortedFields() takes the fields of a form");
    }
    Map<String, Set<String>> sorted = new TreeMap<>();
    fields.forEach(
        (name, value) -> {
          List<?> values =
              value instanceof List<?> list && !list.isEmpty()
                  ? list
                  : Collections.singletonList(value);
          sorted.put(
              String.valueOf(name), new TreeSet<>(values.stream().map(Values::text).toList()));
        });
    StringBuilder joined = new StringBuilder();
    sorted.forEach((name, values) -> values.forEach(value -> joined.append(name).append(value)));
    return joined.toString();
  }
}
