package dev.lull.support.config;

import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A kind of value: how it is read, and the JSON Schema of how it is written. A new kind takes the
 * written form of one that exists, through {@link #map} or {@link #readBy}.
 */
public final class Kind<T> {

  public static final Kind<String> TEXT = new Kind<>(Setting::text, Schemas::text);
  public static final Kind<String> SECRET = TEXT.readBy(Setting::secret);

  /** One secret, or several while it is being rotated. */
  public static final Kind<List<String>> SECRETS = SECRET.oneOrMore();

  public static final Kind<Path> PATH = TEXT.readBy(Setting::path);

  /** The bytes of the file that the value names. */
  public static final Kind<byte[]> FILE = TEXT.readBy(Setting::file);

  public static final Kind<Duration> DURATION = new Kind<>(Setting::duration, Schemas::duration);
  public static final Kind<Duration> POSITIVE_DURATION = DURATION.map(Kind::positive);
  public static final Kind<Double> POSITIVE_NUMBER =
      new Kind<>(setting -> setting.as(Numbers::positive), Schemas::positiveNumber);
  public static final Kind<Boolean> FLAG = new Kind<>(Kind::flag, Schemas::flag);
  public static final Kind<Patterns> PATTERNS = TEXT.map(Kind::glob).oneOrMore().map(Patterns::new);
  public static final Kind<Json> JSON = new Kind<>(Setting::json, Schemas::anything);

  private final Function<Setting, T> reader;

  // The schema is made lazily, since only "lull schema" needs it.
  private final Function<Schemas, Json> schema;

  private Kind(Function<Setting, T> reader, Function<Schemas, Json> schema) {
    this.reader = reader;
    this.schema = schema;
  }

  public static Kind<Integer> integer(int min, int max) {
    return new Kind<>(
        setting -> Numbers.whole(setting.text(), min, max), schemas -> schemas.integer(min, max));
  }

  /** A number of bytes, such as {@code 25MB}. */
  public static Kind<Integer> size(int max) {
    return new Kind<>(setting -> setting.as(text -> Numbers.size(text, max)), Schemas::size);
  }

  public static Kind<String> oneOf(String... words) {
    return oneOf(List.of(words));
  }

  public static Kind<String> oneOf(Collection<String> words) {
    return new Kind<>(setting -> word(setting, words), schemas -> schemas.oneOf(words));
  }

  public static <E extends Enum<E>> Kind<E> oneOf(Class<E> type) {
    List<String> words = Arrays.stream(type.getEnumConstants()).map(Text::word).toList();
    return oneOf(words).map(word -> type.getEnumConstants()[words.indexOf(word)]);
  }

  /** An expression that may begin at these names. */
  public static Kind<Expression> expression(List<String> names) {
    return TEXT.readBy(setting -> setting.expression(names));
  }

  /** A nested mapping, whose reader must call {@link Section#rejectUnknownKeys}. */
  public static Kind<Section> group(Keys keys) {
    return new Kind<>(Setting::section, schemas -> schemas.group(keys));
  }

  /** A nested mapping, in which any key that the reader does not ask for is refused. */
  public static <T> Kind<T> group(Keys keys, Function<Section, T> reader) {
    return group(keys)
        .map(
            section -> {
              T value = reader.apply(section);
              section.rejectUnknownKeys();
              return value;
            });
  }

  /** Named sections, such as the sinks, each with the keys of its {@link Section#type}. */
  public static Kind<Map<String, Setting>> byType(Supplier<Map<String, Keys>> types) {
    return new Kind<>(Kind::namedSections, schemas -> schemas.byType(types.get()));
  }

  private static Map<String, Setting> namedSections(Setting setting) {
    Map<String, Setting> entries = setting.entries();
    entries.forEach(
        (name, entry) -> {
          if (!name.matches("\\w[\\w.-]{0,99}")) {
            throw entry.error(
                "a name is part of a URL, so it may have only letters, digits and _ . -");
          }
        });
    return entries;
  }

  /**
   * A kind that is written as this one and then converted. An InvalidInputException gets the
   * value's line.
   */
  public <R> Kind<R> map(Function<T, R> convert) {
    return readBy(setting -> convert.apply(read(setting)));
  }

  /**
   * A kind that is written as this one but has another reader. An InvalidInputException gets the
   * line.
   */
  public <R> Kind<R> readBy(Function<Setting, R> other) {
    return new Kind<>(other, schema);
  }

  /** A kind that is written as this one, and gives the unread setting. */
  public Kind<Setting> unread() {
    return readBy(setting -> setting);
  }

  /** A list. A single value is a list of one, and no value a list of none. */
  public Kind<List<T>> list() {
    return new Kind<>(
        setting -> readAll(setting.list()), schemas -> schemas.list(schema(schemas), 0));
  }

  public Kind<List<T>> oneOrMore() {
    return new Kind<>(
        setting -> readAll(setting.oneOrMore()), schemas -> schemas.list(schema(schemas), 1));
  }

  /** A mapping from names of the user's choosing to values of this kind, in order. */
  public Kind<Map<String, T>> byName() {
    return new Kind<>(
        setting -> {
          Map<String, T> values = new LinkedHashMap<>();
          setting.entries().forEach((name, value) -> values.put(name, read(value)));
          return values;
        },
        schemas -> schemas.byName(schema(schemas)));
  }

  /** This kind, or a word such as {@code none}, which is read as empty. */
  public Kind<Optional<T>> or(String word) {
    return new Kind<>(
        setting -> setting.is(word) ? Optional.empty() : Optional.of(read(setting)),
        schemas -> schemas.either(schema(schemas), schemas.oneOf(List.of(word))));
  }

  /** A kind that is written as either one, and gives the unread setting. */
  public Kind<Setting> or(Kind<?> other) {
    return new Kind<>(
        setting -> setting, schemas -> schemas.either(schema(schemas), other.schema(schemas)));
  }

  public T read(Setting setting) {
    return setting.blame(() -> reader.apply(setting));
  }

  Json schema(Schemas schemas) {
    return schema.apply(schemas);
  }

  private static Duration positive(Duration duration) {
    if (duration.toMillis() == 0) {
      throw new InvalidInputException("must be at least 1ms");
    }
    return duration;
  }

  private static boolean flag(Setting setting) {
    return List.of("true", "yes", "on")
        .contains(word(setting, List.of("true", "false", "yes", "no", "on", "off")));
  }

  /** Reads one of these words, in any case. */
  private static String word(Setting setting, Collection<String> words) {
    String word = setting.text().strip().toLowerCase(Locale.ROOT);
    if (!words.contains(word)) {
      throw new InvalidInputException(
          "unknown value \"" + setting.text() + "\"" + Spelling.suggest(word, words));
    }
    return word;
  }

  private static String glob(String text) {
    if (text.isBlank()) {
      throw new InvalidInputException("a pattern cannot be empty; \"*\" matches every type");
    }
    // These patterns would be read as plain text, and silently match nothing.
    if (text.strip().matches("(?s)!([!\\s].*)?")) {
      throw new InvalidInputException("write a pattern right after the !, as in \"!*.deleted\"");
    }
    if (text.matches("(?s).*[,|?\\[{].*")) {
      throw new InvalidInputException(
          "only * is special in a pattern, so write a list, as in [a.created, a.updated], or * in place of , | ? [ or {");
    }
    return text.strip();
  }

  private List<T> readAll(List<Setting> items) {
    return items.stream().map(this::read).toList();
  }
}
