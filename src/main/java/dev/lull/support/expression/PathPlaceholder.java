package dev.lull.support.expression;

import dev.lull.support.json.JsonPath;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code #root.data.id} for a value, or {@code $root.data} for its JSON text. */
final class PathPlaceholder implements Placeholder {

  private static final Pattern STEP =
      Pattern.compile("\\.(\\*|([\\p{L}\\p{N}_]++)(?:-[\\p{L}\\p{N}_]++)*+)");

  /** An index as expressions write it, which a template would take for plain text. */
  private static final Pattern INDEX = Pattern.compile("\\[['\"\\d]");

  /** Where the placeholder ends in its template. */
  final int end;

  private final boolean asJson;
  private final boolean alone;
  private final Expression start;
  private final List<String> path = new ArrayList<>();

  /** Reads the placeholder whose sign is at this offset. */
  PathPlaceholder(String text, int offset, Vocabulary vocabulary) {
    String first = "#root";
    String field = null;
    int at = offset + first.length();
    Matcher step = STEP.matcher(text);
    // A field that is never an object ends the path, so "#root.id.json" is a file name.
    while (!(field != null && isScalar(field, vocabulary))
        && step.region(at, text.length()).lookingAt()) {
      if (field == null && !(vocabulary.isList() && path.isEmpty())) {
        field = step.group(2) == null ? "*" : step.group(2);
        at = step.start(1) + field.length();
        if (!field.equals("*")) {
          Mistakes.checkField(field, vocabulary.names);
        }
        if (vocabulary.isList() || field.equals("*")) {
          path.add(field);
        } else {
          first += "['" + field + "']";
        }
      } else {
        checkStep(field, step, vocabulary);
        path.add(step.group(1));
        at = step.end();
      }
    }
    if (INDEX.matcher(text).region(at, text.length()).lookingAt()) {
      throw new InvalidInputException(
          "a template has no [ ] outside #{ }; write #root.data.items.0 or #{data.items[0]}");
    }
    this.end = at;
    this.asJson = text.charAt(offset) == '$';
    this.alone = offset == 0 && end == text.length();
    this.start = new Expression(first, vocabulary);
  }

  private void checkStep(@Nullable String field, Matcher step, Vocabulary vocabulary) {
    String name = step.group(2);
    if (name == null) {
      return;
    }
    if (field == null && !JsonPath.isPosition(name)) {
      throw new InvalidInputException(
          "root is a list here; write #root.0.%1$s for the first, or #root.*.%1$s for all"
              .formatted(name));
    }
    if (field != null && path.size() == (vocabulary.isList() ? 2 : 0)) {
      Mistakes.checkMember(field, name);
    }
  }

  private static boolean isScalar(String field, Vocabulary vocabulary) {
    return Mistakes.TEXT_FIELDS.contains(field)
        || (field.equals("id") && vocabulary.names.contains("event_id"));
  }

  @Override
  public @Nullable Object value(Expression.Scope scope) {
    Object from = start.value(scope);
    Found whole = new Found(from, path);
    return whole.any || alone ? whole.result() : upToDash(from, whole);
  }

  @Override
  public boolean uses(String name) {
    return start.uses(name);
  }

  /**
   * Within text, a dash may belong to a name ({@code content-type}) or follow one ({@code
   * id-backup}). The longest name that is there is meant.
   */
  private @Nullable Object upToDash(@Nullable Object from, Found whole) {
    String written = String.join(".", path);
    for (int dash = written.lastIndexOf('-');
        dash >= 0;
        dash = written.lastIndexOf('-', dash - 1)) {
      Found shorter = new Found(from, List.of(written.substring(0, dash).split("\\.")));
      if (shorter.any || dash == written.indexOf('-')) {
        return Values.text(shorter.result()) + written.substring(dash);
      }
    }
    return whole.result();
  }

  /** What is at a path: one value or, with a {@code *}, one line of text for each value. */
  private final class Found {
    private final @Nullable Pieces lines;
    private @Nullable Object value;
    boolean any;

    Found(@Nullable Object from, List<String> steps) {
      JsonPath path = new JsonPath(steps);
      this.lines = path.hasWildcard() ? new Pieces() : null;
      path.forEach(from, this::add);
    }

    @Nullable Object result() {
      return lines != null ? lines.toString() : asJson ? text(value) : value;
    }

    private void add(@Nullable Object found) {
      value = Values.of(found);
      if (lines != null) {
        lines.add(any ? "\n" : "").add(text(value));
      }
      any = true;
    }

    private String text(@Nullable Object found) {
      return asJson ? Values.json(found).toString() : Values.text(found);
    }
  }
}
