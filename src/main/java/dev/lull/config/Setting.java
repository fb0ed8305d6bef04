package dev.lull.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.expression.Expression;
import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Patterns;
import dev.lull.text.Spelling;
import dev.lull.text.Text;
import dev.lull.text.Times;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One value of the configuration, read as the type that its key calls for. */
public final class Setting {

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,10}(?:\\.\\d+)?) *(?:([kmg])i?)?b?");
  private static final Pattern CUT_AT_HASH =
      Pattern.compile("[:-]?\\s+#(root|input|number|this)\\b.*");

  private final Document document;
  private final String path;
  private final int line;
  private final @Nullable Node node;

  Setting(Document document, String path, int line, @Nullable Node node) {
    this.document = document;
    this.path = path;
    this.line = line;
    this.node = node;
  }

  public ConfigException error(String message) {
    return document.file().error(line, path.isEmpty() ? message : path + ": " + message);
  }

  /** The text, with {@code ${NAME}} and {@code ${NAME:-default}} expanded. */
  public String text() {
    if (!(node instanceof ScalarNode scalar)) {
      throw error(
          "expected a single value"
              + (isMap() ? "; if the { } are part of it, put it in quotes" : ""));
    }
    if (isBlank()) {
      throw error("has no value");
    }
    return document
        .texts()
        .computeIfAbsent(
            scalar,
            unread ->
                VARIABLE
                    .matcher(scalar.getValue())
                    .replaceAll(found -> Matcher.quoteReplacement(expand(found))));
  }

  /** The text of a command, in which the shell's own {@code $} forms are left as they are. */
  public String shellText() {
    return text();
  }

  /** The absolute path that the text names, from the working directory. */
  public Path path() {
    try {
      return Path.of(text()).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw error("is not a path: " + e.getReason());
    }
  }

  /** The contents of the file that the text names, which then count in the fingerprint. */
  public byte[] file() {
    try {
      byte[] bytes = Files.readAllBytes(path());
      document.files().put(node, bytes);
      return bytes;
    } catch (IOException e) {
      throw error(path() + " cannot be read (" + e + ")");
    }
  }

  /**
   * A digest that is equal exactly when the expanded values are, and the files that were read
   * through them. Take it once the value has been read.
   */
  public String fingerprint() {
    StringBuilder content = new StringBuilder();
    if (isMap()) {
      entries().forEach((name, value) -> content.append(Json.of(name)).append(value.fingerprint()));
    } else if (isList()) {
      list().forEach(item -> content.append(',').append(item.fingerprint()));
    } else if (node instanceof ScalarNode scalar) {
      content.append(Json.of(document.texts().getOrDefault(node, scalar.getValue())));
      content.append(HexFormat.of().formatHex(document.files().getOrDefault(node, new byte[0])));
    }
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance("SHA-256").digest(content.toString().getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads the text with a parser whose complaints get this place. */
  public <T> T as(Function<String, T> parser) {
    return blame(() -> parser.apply(text()));
  }

  /** Does work whose complaints get this place. */
  public <T> T blame(Supplier<T> work) {
    try {
      return work.get();
    } catch (InvalidInputException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  public String secret() {
    if (isBlank() || text().isBlank() || json().isNull() || text().equals("~")) {
      throw error("a credential cannot be empty");
    }
    return text();
  }

  /** One secret, or several while one replaces another. */
  public List<String> secrets() {
    return oneOrMore().stream().map(Setting::secret).toList();
  }

  public Duration duration() {
    return as(Times::duration);
  }

  public Duration positiveDuration() {
    if (duration().toMillis() == 0) {
      throw error("must be at least 1ms");
    }
    return duration();
  }

  public int integer(int min, int max) {
    String digits = text().strip().replaceAll("(?<=\\d)_(?=\\d)|\\.0+$", "");
    if (!digits.matches("\\d{1,10}")
        || Long.parseLong(digits) < min
        || Long.parseLong(digits) > max) {
      throw error(
          "expected a whole number from " + min + " to " + max + ", not \"" + text() + "\"");
    }
    return Integer.parseInt(digits);
  }

  public double positiveNumber() {
    if (!text().matches("\\d*\\.?\\d+") || Double.parseDouble(text()) == 0) {
      throw error("expected a number above 0, not \"" + text() + "\"");
    }
    return Double.parseDouble(text());
  }

  /** A number of bytes, such as {@code 512KB} or {@code 25MB}, in powers of 1024. */
  public int size(int max) {
    Matcher size = SIZE.matcher(text().strip());
    if (size.matches()) {
      int power =
          size.group(2) == null ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
      double bytes = Double.parseDouble(size.group(1)) * Math.pow(1024, power);
      if (bytes >= 1 && bytes <= max) {
        return (int) bytes;
      }
    }
    throw error(
        "expected a size such as 512KB or 25MB, up to "
            + (max >> 20)
            + "MB, not \""
            + text()
            + "\"");
  }

  public boolean flag() {
    return List.of("true", "yes", "on")
        .contains(oneOf(List.of("true", "false", "yes", "no", "on", "off")));
  }

  /** One of these words, written in any case. */
  public String oneOf(Collection<String> words) {
    String word = text().strip().toLowerCase(Locale.ROOT);
    if (!words.contains(word)) {
      throw error("unknown value \"" + text() + "\"" + Spelling.suggest(word, words));
    }
    return word;
  }

  public <E extends Enum<E>> E oneOf(Class<E> type) {
    List<String> words = Arrays.stream(type.getEnumConstants()).map(Text::word).toList();
    return type.getEnumConstants()[words.indexOf(oneOf(words))];
  }

  public boolean is(String word) {
    return !isMap() && !isList() && text().strip().equalsIgnoreCase(word);
  }

  public Patterns patterns() {
    List<String> globs = oneOrMore().stream().map(glob -> glob.text().strip()).toList();
    if (globs.contains("")) {
      throw error("a pattern cannot be empty; \"*\" matches every type");
    }
    return new Patterns(globs);
  }

  public Expression expression(List<String> names) {
    return as(text -> new Expression(text, names));
  }

  /**
   * The value as JSON. Only unquoted numbers, {@code true}, {@code false} and null are not text.
   */
  public Json json() {
    if (isList()) {
      return Json.of(list().stream().map(Setting::json).toList());
    }
    if (isMap()) {
      Map<String, Json> members = new LinkedHashMap<>();
      entries().forEach((name, value) -> members.put(name, value.json()));
      return Json.of(members);
    }
    if (isBlank()) {
      return Json.NULL;
    }
    boolean typed =
        node instanceof ScalarNode scalar
            && scalar.isPlain()
            && text().matches("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
    return typed ? Json.trusted(text()) : Json.of(text());
  }

  public boolean isList() {
    return node instanceof SequenceNode;
  }

  public boolean isMap() {
    return node instanceof MappingNode;
  }

  /** The items of a list. A single value is a list of one, and no value a list of none. */
  public List<Setting> list() {
    if (!(node instanceof SequenceNode sequence)) {
      return isBlank() ? List.of() : List.of(this);
    }
    List<Setting> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(child(path + "[" + items.size() + "]", item, item));
    }
    return items;
  }

  public List<Setting> oneOrMore() {
    if (list().isEmpty()) {
      throw error("cannot be empty");
    }
    return list();
  }

  /** A mapping with fixed keys. */
  public Section section() {
    return new Section(this, entries());
  }

  /** A mapping with keys of the user's choosing, in order. {@code <<} merges others in. */
  public Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (var entry : mapping.getValue()) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
          throw error("a key must be plain text; if the { } are part of a value, put it in quotes");
        }
        String childPath = path.isEmpty() ? key.getValue() : path + "." + key.getValue();
        Setting value = child(childPath, key, entry.getValueNode());
        Setting earlier = entries.put(key.getValue(), value);
        if (earlier != null) {
          throw value.error("is repeated; it is also on line " + earlier.line);
        }
      }
    } else if (!isBlank()) {
      throw error("expected keys and values (\"key: value\")");
    }
    Optional.ofNullable(entries.remove("<<"))
        .ifPresent(
            bases -> bases.list().forEach(base -> base.entries().forEach(entries::putIfAbsent)));
    return entries;
  }

  /** A value that was left out, for a section that may be. */
  Setting absent(String key) {
    return new Setting(document, path.isEmpty() ? key : path + "." + key, line, null);
  }

  /** The default of a key that was left out. */
  Setting fallback(String key, String written) {
    return new Setting(
        document, absent(key).path, line, new ConfigFile(key, written, Map.of()).root().node);
  }

  private Setting child(String childPath, Node named, Node value) {
    Setting child =
        new Setting(
            document, childPath, named.getStartMark().map(Mark::getLine).orElse(0) + 1, value);
    child.refuseYamlMistakes(value);
    return child;
  }

  private void refuseYamlMistakes(Node value) {
    if (value.isRecursive()) {
      throw error("refers to itself");
    }
    if (value instanceof ScalarNode scalar && scalar.isPlain()) {
      Mark end = scalar.getEndMark().orElseThrow();
      String written = document.file().line(end.getLine() + 1);
      int column =
          written.offsetByCodePoints(
              0, Math.min(end.getColumn(), written.codePointCount(0, written.length())));
      if (CUT_AT_HASH.matcher(written.substring(column)).matches()) {
        throw error("YAML reads # as the start of a comment; put the whole value in quotes");
      }
    }
    if (value instanceof ScalarNode
        && value.getTag().getValue().startsWith("!")
        && !value.getTag().equals(Tag.ENV_TAG)) {
      throw error("YAML reads a leading ! as a tag; put the whole value in quotes");
    }
  }

  private boolean isBlank() {
    return node == null
        || (node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty());
  }

  private String expand(MatchResult variable) {
    String value = document.file().environment().get(variable.group(1));
    String fallback = variable.group(2);
    if (fallback != null && (value == null || value.isEmpty())) {
      return fallback;
    }
    if (value == null) {
      throw error(
          "the environment variable "
              + variable.group(1)
              + " is not set (a shell's own variable goes without braces)");
    }
    return value;
  }
}
