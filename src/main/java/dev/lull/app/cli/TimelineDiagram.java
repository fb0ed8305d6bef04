package dev.lull.app.cli;

import static java.util.stream.Collectors.joining;

import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Trace;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Draws one key's input, windows and output as text, on one time scale. */
final class TimelineDiagram {

  static final String LEGEND =
      "in: o (or its value's letter) joined a window, . was dropped, 2-9 or # several at once\n"
          + "window: [---] open, ending in x if it went back to the value before, or was cancelled; out: ^ released";

  static final String WATCH_LEGEND =
      "A watch. in: o was seen, . cancelled; fired: [=== until it is resolved at ]";

  private static final int WIDTH = 64;
  private static final int MAX_LISTED = 8;

  private final Trace.KeyTrace key;
  private final Instant start;
  private final Instant end;
  private final Map<String, Character> letters = new LinkedHashMap<>();

  private TimelineDiagram(Trace.KeyTrace key) {
    this.key = key;
    NavigableSet<Instant> times = new TreeSet<>();
    key.inputs().forEach(input -> times.add(input.at()));
    key.windows().forEach(window -> times.add(window.closedAt()));
    key.outputs().forEach(output -> times.add(output.at()));
    this.start = times.first();
    this.end = times.last();
  }

  static String draw(Trace.KeyTrace key) {
    return new TimelineDiagram(key).draw();
  }

  static Json toJson(Trace.KeyTrace key) {
    return Json.object(
        "rule", key.rule(),
        "watch", key.watch(),
        "key", key.key(),
        "inputs",
            key.inputs().stream()
                .map(
                    in ->
                        Json.object(
                            "at", in.at(), "outcome", Text.word(in.outcome()), "value", in.value()))
                .toList(),
        "windows",
            key.windows().stream()
                .map(
                    span ->
                        Json.object(
                            "opened_at",
                            span.openedAt(),
                            "closed_at",
                            span.closedAt(),
                            "count",
                            span.count(),
                            "reverted",
                            span.reverted(),
                            "cancelled",
                            span.cancelled()))
                .toList(),
        "outputs",
            key.outputs().stream()
                .map(
                    out ->
                        Json.object(
                            "at",
                            out.at(),
                            "count",
                            out.count(),
                            "value",
                            out.value(),
                            "cause",
                            out.cause()))
                .toList());
  }

  private String draw() {
    StringJoiner lines = new StringJoiner("\n", "", "\n");
    lines.add(
        (key.full()
                ? "%s (%s %s): only the first %d in, and %d out until then"
                : "%s (%s %s): %d in, %d out")
            .formatted(
                Text.brief(key.key(), 60),
                key.watch() ? "watch" : "rule",
                key.rule(),
                key.inputs().size(),
                key.outputs().size()));
    lines
        .add("  in      " + inputs())
        .add(key.watch() ? "  fired   " + fired() : "  window  " + windows())
        .add("  out     " + outputs());
    String length = "+" + Times.format(Duration.between(start, end));
    lines.add(
        "          "
            + start
            + " ".repeat(Math.max(1, WIDTH - start.toString().length() - length.length()))
            + length);
    if (!letters.isEmpty()) {
      lines.add(
          "  values  "
              + letters.entrySet().stream()
                  .map(value -> value.getValue() + " = " + Text.brief(value.getKey(), 30))
                  .collect(joining(", ")));
    }
    for (Trace.Output output :
        key.outputs().subList(0, Math.min(MAX_LISTED, key.outputs().size()))) {
      lines.add(
          "  ^ at +%s: %s%d event%s"
              .formatted(
                  Times.format(Duration.between(start, output.at())),
                  output.value() == null ? "" : Text.brief(output.value(), 30) + ", ",
                  output.count(),
                  output.count() == 1 ? "" : "s"));
    }
    return (key.outputs().size() > MAX_LISTED
            ? lines.add("  ^ and " + (key.outputs().size() - MAX_LISTED) + " more")
            : lines)
        .toString();
  }

  private String inputs() {
    char[] row = blank();
    int[] counts = new int[WIDTH];
    for (Trace.Input input : key.inputs()) {
      int column = column(input.at());
      int count = ++counts[column];
      char alone = input.outcome() == Outcome.HELD ? letter(input.value()) : '.';
      row[column] = count == 1 ? alone : count < 10 ? Character.forDigit(count, 10) : '#';
    }
    return new String(row).stripTrailing();
  }

  private String windows() {
    char[] row = blank();
    for (Trace.Span window : key.windows()) {
      int from = column(window.openedAt());
      int to = Math.max(from, column(window.closedAt()));
      Arrays.fill(row, from, to, '-');
      row[from] = '[';
      row[to] = window.reverted() || window.cancelled() ? 'x' : from == to ? '|' : ']';
    }
    return new String(row).stripTrailing();
  }

  /** Each firing is drawn up to its resolution. Without one, only its start is. */
  private String fired() {
    char[] row = blank();
    int from = 0;
    for (Trace.Output output : key.outputs()) {
      int column = column(output.at());
      if (output.cause().equals("resolved") || output.cause().equals("repeat")) {
        Arrays.fill(row, Math.min(from + 1, column), column, '=');
        row[column] = output.cause().equals("resolved") ? ']' : '=';
      } else {
        row[column] = '[';
      }
      from = column;
    }
    return new String(row).stripTrailing();
  }

  private String outputs() {
    char[] row = blank();
    key.outputs().forEach(output -> row[column(output.at())] = '^');
    return new String(row).stripTrailing();
  }

  private char letter(@Nullable String value) {
    if (value != null && letters.size() < 26) {
      letters.putIfAbsent(value, (char) ('A' + letters.size()));
    }
    return letters.getOrDefault(value, 'o');
  }

  private int column(Instant at) {
    double share =
        (double) Duration.between(start, at).toMillis()
            / Math.max(1, Duration.between(start, end).toMillis());
    return (int) Math.max(0, Math.min(WIDTH - 1, Math.round(share * (WIDTH - 1))));
  }

  private static char[] blank() {
    return " ".repeat(WIDTH).toCharArray();
  }
}
