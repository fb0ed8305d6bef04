package dev.lull.source;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path such as {@code data.items.*.card}. A {@code *} is every member or element, and a name that
 * meets a list applies to each of its elements.
 */
public record JsonPath(List<String> steps) {

  private static final String ANY = "*";
  private static final Pattern STEP =
      Pattern.compile("\\G(?:(?:^|\\.)([^.\\[\\]*]+|\\*)|\\[(\\d+|\\*)]|\\['([^']*)'])");

  public static JsonPath parse(String written) {
    List<String> steps = new ArrayList<>();
    int end = 0;
    for (Matcher step = STEP.matcher(written); step.find(); end = step.end()) {
      steps.add(
          requireNonNullElse(
              step.group(1), requireNonNullElse(step.group(2), String.valueOf(step.group(3)))));
    }
    if (end == 0 || end < written.length()) {
      throw new InvalidInputException(
          "expected a path such as data.email, data.items.*.card or data['a.b']");
    }
    return new JsonPath(List.copyOf(steps));
  }

  public String first() {
    return steps.get(0);
  }

  /** The path from its second step on. */
  public JsonPath rest() {
    return new JsonPath(steps.subList(1, steps.size()));
  }

  /** Whether one of the two paths may lie at or within the other. */
  public boolean overlaps(JsonPath other) {
    for (int i = 0; i < Math.min(steps.size(), other.steps.size()); i++) {
      if (!names(i, other.steps.get(i)) && !other.steps.get(i).equals(ANY)) {
        return false;
      }
    }
    return true;
  }

  /** The value without what the path names. The rest keeps its order and digits. */
  public Json removeFrom(Json value) {
    Pieces out = new Pieces();
    write(value, 0, out);
    return Json.trusted(out.toString());
  }

  /** What the path names, with a null for each place that lacks it. */
  public List<Json> findIn(Json value) {
    List<Json> found = new ArrayList<>();
    find(value, 0, found);
    return found;
  }

  private void write(Json value, int step, Pieces out) {
    if (!value.isObject() && !value.isArray()) {
      value.appendTo(out);
      return;
    }
    boolean passesThrough = passesThrough(value, step);
    String[] before = {""};
    out.add(value.isObject() ? "{" : "[");
    forEachChild(
        value,
        (name, child) -> {
          boolean named = !passesThrough && names(step, name);
          if (named && step + 1 == steps.size()) {
            return;
          }
          out.add(before[0]).add(value.isObject() ? Json.of(name) + ":" : "");
          before[0] = ",";
          if (passesThrough || named) {
            write(child, named ? step + 1 : step, out);
          } else {
            child.appendTo(out);
          }
        });
    out.add(value.isObject() ? "}" : "]");
  }

  private void find(Json value, int step, List<Json> found) {
    if (step == steps.size()) {
      found.add(value);
      return;
    }
    int before = found.size();
    boolean passesThrough = passesThrough(value, step);
    forEachChild(
        value,
        (name, child) -> {
          if (passesThrough || names(step, name)) {
            find(child, passesThrough ? step : step + 1, found);
          }
        });
    if (found.size() == before) {
      found.add(Json.NULL);
    }
  }

  private boolean names(int step, String name) {
    return steps.get(step).equals(ANY) || steps.get(step).equals(name);
  }

  private boolean passesThrough(Json value, int step) {
    return value.isArray() && !steps.get(step).matches("\\*|\\d+");
  }

  private static void forEachChild(Json value, BiConsumer<String, Json> visitor) {
    value.forEachMember(visitor);
    int index = 0;
    for (Iterator<Json> rest = value.elements().iterator(); rest.hasNext(); index++) {
      visitor.accept(String.valueOf(index), rest.next());
    }
  }
}
