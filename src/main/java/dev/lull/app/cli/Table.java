package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns. A cell is one line with no control characters, whatever was sent. */
final class Table {

  private static final int WIDEST = 70;

  private final int widest;
  private final List<List<String>> rows = new ArrayList<>();

  Table(String... headings) {
    this(WIDEST, List.of(headings));
  }

  Table(int widest, List<String> headings) {
    this.widest = widest;
    rows.add(headings);
  }

  static Table of(List<Json> items, Column... columns) {
    Table table = new Table(WIDEST, Arrays.stream(columns).map(Column::heading).toList());
    items.forEach(
        item ->
            table.add(Arrays.stream(columns).map(column -> column.cell().apply(item)).toArray()));
    return table;
  }

  /** Adds a row. A JSON cell is shown as its text, and any other by its {@code toString}. */
  void add(@Nullable Object... cells) {
    // The last cell may be longer, since it is often an error and no column follows it.
    rows.add(
        IntStream.range(0, cells.length)
            .mapToObj(
                column ->
                    Text.brief(
                        Json.of(cells[column]).asText(),
                        column == cells.length - 1 ? 4 * widest : widest))
            .toList());
  }

  void print(PrintWriter out, String ifEmpty) {
    if (rows.size() == 1) {
      out.println(ifEmpty);
      return;
    }
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length()));
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(row.get(column))
            .append(" ".repeat(widths[column] - row.get(column).length() + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
