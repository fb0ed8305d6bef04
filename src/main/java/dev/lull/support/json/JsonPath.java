package dev.lull.support.json;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path such as {@code data.items.*.card}. A {@code *} is every member or element, and a name that
 * meets a list applies to each of its elements.
 */
public record JsonPath(List<String> steps) {

  private static final String ANY = "*";
  private static final int NO_MATCH = -1;
  private static final Pattern POSITION = Pattern.compile("\\d{1,9}");
  private static final Pattern PART_OF_NAME = Pattern.compile("(?:^|\\[)([^\\[\\]]*+)");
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

  /**
   * The value without what the path names. The rest keeps its order and digits. A form spells
   * nesting in its names, so {@code deal[email]} and {@code deal.email} count as two steps too.
   */
  public Json removeFrom(Json value) {
    Pieces out = new Pieces();
    write(value, 0, out);
    return Json.trusted(out.toString());
  }

  /** What the path names, with a null for each place that lacks it. */
  public List<Json> findIn(Json value) {
    List<Json> found = new ArrayList<>();
    walk(value, 0, true, each -> found.add(Json.of(each)), () -> found.add(Json.NULL));
    return found;
  }

  /**
   * Visits what the path names in JSON, or in maps and lists. Here a list is entered only by a
   * position or a {@code *}.
   */
  public void forEach(@Nullable Object value, Consumer<@Nullable Object> found) {
    walk(value, 0, false, found, () -> {});
  }

  public boolean hasWildcard() {
    return steps.contains(ANY);
  }

  private void walk(
      @Nullable Object from,
      int step,
      boolean namesEnterLists,
      Consumer<@Nullable Object> found,
      Runnable missing) {
    Object value = from instanceof Json json ? JsonValues.of(json) : from;
    if (step == steps.size()) {
      found.accept(value);
      return;
    }
    boolean entersList = namesEnterLists && value instanceof List && !selectsElements(step);
    Collection<?> children = children(value, entersList ? ANY : steps.get(step));
    if (children.isEmpty()) {
      missing.run();
    }
    for (Object child : children) {
      walk(child, entersList ? step : step + 1, namesEnterLists, found, missing);
    }
  }

  private static Collection<?> children(@Nullable Object parent, String step) {
    if (parent instanceof Map<?, ?> members) {
      if (step.equals(ANY)) {
        return members.values();
      }
      return members.containsKey(step) ? singletonList(members.get(step)) : List.of();
    }
    if (parent instanceof List<?> elements) {
      if (step.equals(ANY)) {
        return elements;
      }
      if (isPosition(step) && Integer.parseInt(step) < elements.size()) {
        return singletonList(elements.get(Integer.parseInt(step)));
      }
    }
    return List.of();
  }

  public static boolean isPosition(String step) {
    return POSITION.matcher(step).matches();
  }

  private void write(Json value, int step, Pieces out) {
    if (step == NO_MATCH || (!value.isObject() && !value.isArray())) {
      value.appendTo(out);
      return;
    }
    boolean entersList = value.isArray() && !selectsElements(step);
    String[] before = {""};
    out.add(value.isObject() ? "{" : "[");
    forEachChild(
        value,
        (name, child) -> {
          int next = entersList ? step : stepAfter(name, step);
          if (next != steps.size()) {
            out.add(before[0]).add(value.isObject() ? Json.of(name) + ":" : "");
            before[0] = ",";
            write(child, next, out);
          }
        });
    out.add(value.isObject() ? "}" : "]");
  }

  /** The step that applies within a member of this name, which may take up several steps. */
  private int stepAfter(String name, int step) {
    if (names(step, name)) {
      return step + 1;
    }
    if (!name.endsWith("]")) {
      boolean isDotted =
          name.indexOf('.') > 0 && name.equals(String.join(".", steps.subList(step, steps.size())));
      return isDotted ? steps.size() : NO_MATCH;
    }
    int next = step;
    for (Matcher part = PART_OF_NAME.matcher(name); next < steps.size() && part.find(); ) {
      boolean isElement = part.group(1).isEmpty() || isPosition(part.group(1));
      if (names(next, part.group(1))) {
        next++;
      } else if (!isElement || selectsElements(next)) {
        return NO_MATCH;
      }
    }
    return next;
  }

  private boolean names(int step, String name) {
    return steps.get(step).equals(ANY) || steps.get(step).equals(name);
  }

  private boolean selectsElements(int step) {
    return steps.get(step).equals(ANY) || isPosition(steps.get(step));
  }

  private static void forEachChild(Json value, BiConsumer<String, Json> visitor) {
    value.forEachMember(visitor);
    int index = 0;
    for (Iterator<Json> rest = value.elements().iterator(); rest.hasNext(); index++) {
      visitor.accept(String.valueOf(index), rest.next());
    }
  }
}
