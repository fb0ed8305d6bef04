package dev.lull.support.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Patterns;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** One value of the configuration, with its file and line. A {@link Kind} reads it as a type. */
public final class Setting {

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
    return document.file.error(line, path.isEmpty() ? message : path + ": " + message);
  }

  /** The text, with its variables expanded. */
  public String text() {
    return blame(() -> document.expand(scalar().getValue()));
  }

  /** The text of a command, in which the shell's own {@code $} forms are left as they are. */
  public String shellText() {
    document.commands.add(scalar());
    return blame(() -> document.expandCommand(scalar().getValue()));
  }

  /** A variable of the environment, or else of {@code .env}. */
  public Optional<String> variable(String name) {
    return blame(() -> Optional.ofNullable(document.variables.find(name)));
  }

  /** The absolute path that the text names, from the working directory. */
  public Path path() {
    return as(SmallFiles::path).toAbsolutePath().normalize();
  }

  /** The contents of the file that the text names, which then count in the fingerprint. */
  public byte[] file() {
    byte[] bytes = blame(() -> SmallFiles.bytes(path()));
    document.files.put(scalar(), Text.fingerprint(new String(bytes, ISO_8859_1)).toString());
    return bytes;
  }

  /**
   * A digest that is equal exactly when the expanded values are, and the files that were read
   * through them. Take it once the value has been read.
   */
  public String fingerprint() {
    return document.fingerprint(this, node);
  }

  /**
   * Reads the text with a parser, and adds this file and line to its errors. What variables put
   * into an expression or a template becomes a secret, since errors and receivers quote those.
   */
  public <T> T as(Function<String, T> parser) {
    T value = blame(() -> parser.apply(text()));
    if (value instanceof Expression || value instanceof Template) {
      document.concealVariables(scalar().getValue());
    }
    return value;
  }

  /** Runs work, and adds this setting's file and line to any InvalidInputException. */
  public <T> T blame(Supplier<T> work) {
    try {
      return work.get();
    } catch (InvalidInputException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  String secret() {
    if (isBlank() || text().isBlank() || json().isNull() || text().equals("~")) {
      throw error("a credential cannot be empty");
    }
    document.concealVariables(scalar().getValue());
    if (text().matches("[a-z]{1,8}")) {
      Secrets.addCommonWord(text());
    } else {
      Secrets.add(text());
    }
    return text();
  }

  /** One secret, or several while it is being rotated. */
  public List<String> secrets() {
    return oneOrMore().stream().map(Setting::secret).toList();
  }

  public Duration duration() {
    return as(Times::duration);
  }

  public boolean is(String word) {
    return !isMap() && !isList() && text().strip().equalsIgnoreCase(word);
  }

  public Patterns patterns() {
    return Kind.PATTERNS.read(this);
  }

  public Expression expression(List<String> names) {
    return as(text -> new Expression(text, names));
  }

  /**
   * The value as JSON. Only unquoted numbers, {@code true}, {@code false} and null are not text.
   */
  public Json json() {
    return json(Setting::text, UnaryOperator.identity());
  }

  /** The value in the form in which the nodes share it. */
  public Definition definition() {
    return new Definition(
        json(Setting::text, Variables::escape),
        json(Setting::maskedText, Variables::escape),
        secretValues().distinct().toList());
  }

  private String maskedText() {
    return blame(() -> document.expandMasked(scalar().getValue()));
  }

  private Stream<String> secretValues() {
    if (isList() || isMap()) {
      return (isList() ? list() : entries().values()).stream().flatMap(Setting::secretValues);
    }
    return isBlank() ? Stream.empty() : document.secretsIn(scalar().getValue());
  }

  private Json json(Function<Setting, String> textOf, UnaryOperator<String> escape) {
    if (isList()) {
      return Json.of(list().stream().map(item -> item.json(textOf, escape)).toList());
    }
    if (isMap()) {
      Map<String, Json> members = new LinkedHashMap<>();
      entries()
          .forEach((name, value) -> members.put(escape.apply(name), value.json(textOf, escape)));
      return Json.of(members);
    }
    if (isBlank()) {
      return Json.NULL;
    }
    String text = textOf.apply(this);
    boolean typed =
        node instanceof ScalarNode scalar
            && scalar.isPlain()
            && text.matches("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
    return typed ? Json.trusted(text) : Json.of(escape.apply(text));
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
    if (node != null) {
      document.sections.add(node);
    }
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
        String name = keyName(key, entry.getValueNode());
        Setting value = child(pathTo(name), key, entry.getValueNode());
        Setting earlier = entries.put(name, value);
        if (earlier != null) {
          throw value.error("is repeated; it is also on line " + earlier.line);
        }
      }
    } else if (node instanceof ScalarNode scalar && scalar.getValue().contains("\u00a0")) {
      throw error(Text.NO_BREAK_SPACE);
    } else if (!isBlank()) {
      throw error("expected keys and values, as in \"key: value\", with a space after the colon");
    }
    Optional.ofNullable(entries.remove("<<"))
        .ifPresent(
            bases -> bases.list().forEach(base -> base.entries().forEach(entries::putIfAbsent)));
    return entries;
  }

  /** The value of a key that was left out: its default, or else nothing. */
  Setting absent(String key, @Nullable String fallback) {
    return fallback == null
        ? new Setting(document, pathTo(key), line, null)
        : new Setting(
            new Document(new ConfigFile(document.file.name(), fallback, Map.of())),
            pathTo(key),
            line,
            Yaml.parse(new ConfigFile(key, fallback, Map.of())));
  }

  boolean isRoot() {
    return path.isEmpty();
  }

  private String pathTo(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private String keyName(ScalarNode key, Node value) {
    Setting place = new Setting(document, path, Yaml.line(key.getStartMark()), value);
    if (key.isPlain() && place.isBlank() && key.getValue().matches("\\w+:.+")) {
      throw place.error(
          "put a space after the colon of \"" + key.getValue().split(":", 2)[0] + "\"");
    }
    return place.blame(() -> document.expand(key.getValue()));
  }

  private Setting child(String childPath, Node named, Node value) {
    Setting child = new Setting(document, childPath, Yaml.line(named.getStartMark()), value);
    document
        .misreading(value)
        .ifPresent(
            why -> {
              throw child.error(why);
            });
    return child;
  }

  private ScalarNode scalar() {
    if (isBlank()) {
      throw error("has no value");
    }
    if (node instanceof ScalarNode scalar) {
      return scalar;
    }
    throw error(
        "expected a single value; if the %s are part of it, put it in quotes"
            .formatted(isMap() ? "{ }" : "[ ]"));
  }

  boolean isBlank() {
    return node == null
        || (node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty());
  }
}
