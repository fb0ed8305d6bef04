package dev.lull.expression;

import static java.util.stream.Collectors.joining;

import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Text with placeholders for parts of an envelope, or of a list of them: {@code #root.data.id} for
 * a value, {@code $root.data} for its JSON text.
 */
public final class Template {

  // A field that is never an object ends the path, so "#root.id.json" is a file name.
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "[#$]root\\b((?:\\.(?:\\d+|\\*))?\\.(?:id|event_id|event_type|entity_id|created_at|occurred_at)\\b"
              + "|(?:\\.(?:\\*|[\\p{L}\\p{N}_]+(?:-[\\p{L}\\p{N}_]+)*))*)");

  /** As an expression would have it, which would here be taken for text. */
  private static final Pattern INDEX = Pattern.compile("\\[['\"\\d]");

  private static final List<String> FIELDS =
      List.of(
          "id",
          "created_at",
          "source",
          "event_id",
          "event_type",
          "entity_id",
          "occurred_at",
          "data",
          "meta");

  private final List<String> literals = new ArrayList<>();
  private final List<Placeholder> placeholders = new ArrayList<>();

  public Template(String text) {
    if (Pattern.compile("[#$]input\\.").matcher(text).find()) {
      throw new InvalidInputException("a template starts at #root, as in #root.data.name");
    }
    int end = 0;
    for (Matcher found = PLACEHOLDER.matcher(text); found.find(); end = found.end()) {
      if (INDEX.matcher(text).region(found.end(), text.length()).lookingAt()) {
        throw new InvalidInputException(
            "a template has no [ ]; write #root.data.items.0 or #root.data.a-b");
      }
      literals.add(text.substring(end, found.start()));
      List<String> path = Arrays.stream(found.group(1).split("\\.")).skip(1).toList();
      placeholders.add(new Placeholder(found.group().startsWith("$"), path));
    }
    literals.add(text.substring(end));
  }

  /** The text around the placeholders: one piece more than there are of them. */
  public List<String> literals() {
    return literals;
  }

  /** The text of each placeholder. A missing path is empty. */
  public List<String> values(Json root) {
    return placeholders.stream().map(placeholder -> placeholder.text(root)).toList();
  }

  public String text(Json root) {
    StringBuilder out = new StringBuilder(literals.get(0));
    for (int i = 0; i < placeholders.size(); i++) {
      out.append(placeholders.get(i).text(root)).append(literals.get(i + 1));
    }
    return out.toString();
  }

  /** Like {@link #text}, but a lone {@code #root} placeholder keeps its type. */
  public Json value(Json root) {
    if (literals.equals(List.of("", ""))) {
      Placeholder only = placeholders.get(0);
      if (!only.asJson && !only.path.contains("*")) {
        return only.find(root).findFirst().orElse(Json.NULL);
      }
    }
    return Json.of(text(root));
  }

  private record Placeholder(boolean asJson, List<String> path) {

    Placeholder {
      String field =
          path.stream().filter(name -> !name.matches("\\d+|\\*")).findFirst().orElse("id");
      if (!FIELDS.contains(field)) {
        throw new InvalidInputException(
            "an envelope has no \"" + field + "\"" + Spelling.suggest(field, FIELDS));
      }
    }

    String text(Json root) {
      return find(root).map(asJson ? Json::toString : Json::asText).collect(joining("\n"));
    }

    Stream<Json> find(Json root) {
      Stream<Json> found = Stream.of(root);
      for (String name : path) {
        found = found.flatMap(value -> children(value, name));
      }
      return found;
    }

    private static Stream<Json> children(Json parent, String name) {
      if (name.equals("*")) {
        return parent.isObject() ? parent.members().values().stream() : parent.elements();
      }
      if (parent.isArray() && name.matches("\\d{1,9}")) {
        return parent.elements().skip(Integer.parseInt(name)).limit(1);
      }
      return Stream.ofNullable(parent.find(name));
    }
  }
}
