package dev.lull.support.config;

import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One reading of a file. It remembers how each value was read, so that a fingerprint describes what
 * the readers got, even if a secret's file has been replaced since.
 */
final class Document {

  static final String LEADING_TAG =
      "YAML reads a leading ! as a tag; put the whole value in quotes";

  private static final Pattern CUT_AT_HASH =
      Pattern.compile(
          "[:-]?\\h+#(\\{|(root|input|number|this)\\b|(json|toJson|join|truncate|time)\\()");

  private static final Pattern ORIGIN = Pattern.compile("(?i)^https?://[^/?#]*/?");

  final ConfigFile file;
  final Variables variables;

  /** The digests of the files that values name. */
  final Map<Node, String> files = new ConcurrentHashMap<>();

  final Set<Node> commands = ConcurrentHashMap.newKeySet();

  /** The mappings that were read as sections. A fingerprint ignores the order of their keys. */
  final Set<Node> sections = ConcurrentHashMap.newKeySet();

  /** What variables put into each text, by that text as it is written. */
  private final Map<String, List<Variable>> inserted = new ConcurrentHashMap<>();

  private final Map<String, String> expanded = new ConcurrentHashMap<>();
  private final int[] codePoints;

  private record Variable(String name, String value) {
    boolean isSecret() {
      return name.startsWith("file:") || Secrets.isCredentialName(name);
    }
  }

  Document(ConfigFile file) {
    this.file = file;
    this.variables = new Variables(file.environment(), file.folder());
    this.codePoints = file.text().codePoints().toArray();
  }

  String expand(String written) {
    return written.indexOf('$') < 0 ? written : expanded.computeIfAbsent(written, this::expandOnce);
  }

  /** Makes a secret of whatever variables have put into this text. */
  void concealVariables(String written) {
    variablesIn(written).forEach(variable -> conceal(variable.value));
  }

  /** The values of the variables in this text that are secrets wherever they stand. */
  Stream<String> secretsIn(String written) {
    return variablesIn(written).stream()
        .filter(Variable::isSecret)
        .map(secret -> withoutOrigin(secret.value));
  }

  /** Expands a text, but leaves each of those variables as {@code ${NAME}}. */
  String expandMasked(String written) {
    return variables.expand(
        written, (name, value) -> new Variable(name, value).isSecret() ? "${" + name + "}" : value);
  }

  String expandCommand(String written) {
    return Variables.expandBraced(
        written,
        name -> {
          String value = variables.find(name);
          Optional.ofNullable(value).ifPresent(Document::conceal);
          return value;
        });
  }

  String fingerprint(Setting setting, @Nullable Node node) {
    List<String> parts = new ArrayList<>();
    if (setting.isMap()) {
      Map<String, Setting> entries = setting.entries();
      (sections.contains(node) ? new TreeMap<>(entries) : entries)
          .forEach((name, value) -> parts.add(name + ":" + value.fingerprint()));
    } else if (setting.isList()) {
      parts.add("list");
      setting.list().forEach(item -> parts.add(item.fingerprint()));
    } else if (!setting.isBlank()) {
      parts.add(commands.contains(node) ? setting.shellText() : setting.json().toString());
      parts.add(files.getOrDefault(node, ""));
    }
    return Text.fingerprint(parts.toArray(String[]::new)).toString();
  }

  /** What is wrong with a value that is valid YAML, but cannot be what its author meant. */
  Optional<String> misreading(Node value) {
    if (!(value instanceof ScalarNode scalar)) {
      return Optional.empty();
    }
    int end = Math.min(scalar.getEndMark().map(Mark::getIndex).orElse(0), codePoints.length);
    String after = new String(codePoints, end, Math.min(60, codePoints.length - end));
    if (scalar.isPlain() && CUT_AT_HASH.matcher(after).lookingAt()) {
      return Optional.of("YAML reads # as the start of a comment; put the whole value in quotes");
    }
    if (scalar.getTag().getValue().startsWith("!") && !scalar.getTag().equals(Tag.ENV_TAG)) {
      return Optional.of(LEADING_TAG);
    }
    if (scalar.isPlain() && scalar.getValue().matches("(?s)[\u201c\u2018].*[\u201d\u2019]")) {
      return Optional.of(
          "is in curly quotes, which YAML takes for part of the value; use straight ones");
    }
    return Optional.empty();
  }

  private List<Variable> variablesIn(String written) {
    expand(written);
    return inserted.getOrDefault(written, List.of());
  }

  private String expandOnce(String written) {
    List<Variable> used = new ArrayList<>();
    String text =
        variables.expand(
            written,
            (name, value) -> {
              used.add(new Variable(name, value));
              return value;
            });
    used.stream().filter(Variable::isSecret).forEach(secret -> conceal(secret.value));
    inserted.put(written, used);
    return text;
  }

  private static void conceal(String value) {
    Secrets.add(withoutOrigin(value));
  }

  /** The host of a URL is no secret, since status and errors must say where a request went. */
  private static String withoutOrigin(String value) {
    return ORIGIN.matcher(value).replaceFirst("");
  }
}
