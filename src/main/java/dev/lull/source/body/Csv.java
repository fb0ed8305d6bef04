package dev.lull.source.body;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonWriter;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/**
 * Turns CSV into a list with an object for each row. The first row names the members, and every
 * value is text. Empty rows are left out, and so are empty columns that have no name.
 */
public final class Csv {

  private static final String NAMELESS = "\"\"";
  private static final int MAX_COLUMNS = 20_000;

  /** Each row repeats the names, so a small file could otherwise fill the heap. */
  private static final int MAX_GROWTH = 30;

  private static final long MAX_LENGTH = Runtime.getRuntime().maxMemory() / 10;

  /** Excel's way to name the separator, on a line before the header. */
  private static final Pattern DECLARATION = Pattern.compile("sep=(.)\\R");

  /** The first line that has more than separators, with any line breaks within its quotes. */
  private static final Pattern HEADER =
      Pattern.compile("(?:[,;\\h]*+\\R)*+((?:[^\"\\r\\n]++|\"[^\"]*+\")*+)");

  private static final Pattern TOTAL =
      Pattern.compile("(?i)((grand |sub)?totals?|totale|totaal|sum|summe|gesamt) ?:?");

  private static final Pattern AMOUNT = Pattern.compile("[\\d\\h.,'%()\\p{Sc}+-]+");

  private static final CsvMapper MAPPER =
      CsvMapper.builder().enable(CsvReadFeature.TRIM_SPACES).build();

  private final Pieces json = new Pieces().add("[");
  private final long maxLength;
  private List<String> names = List.of();
  private long length;

  /** The number of the latest row if that looks like the totals of those above it, and else 0. */
  private int totalsRow;

  private Csv(long maxLength) {
    this.maxLength = maxLength;
  }

  public static Supplier<Json> read(String text) {
    Csv table = new Csv(Math.min(MAX_LENGTH, (1 << 20) + (long) MAX_GROWTH * text.length()));
    Matcher declared = DECLARATION.matcher(text);
    boolean declares = declared.lookingAt();
    CsvSchema schema =
        CsvSchema.emptySchema()
            .withColumnSeparator(declares ? declared.group(1).charAt(0) : separator(text));
    int row = 1;
    try (JsonParser parser = MAPPER.reader(schema).createParser(text)) {
      for (; parser.nextToken() == JsonToken.START_ARRAY; row++) {
        List<String> cells = cells(parser);
        if ((row > 1 || !declares) && !cells.stream().allMatch(String::isBlank)) {
          table.totalsRow = table.length > 0 && isTotals(cells) ? row : 0;
          table.add(cells);
        }
      }
    } catch (JacksonException e) {
      throw new InvalidInputException(
          "invalid CSV at row " + row + ": " + Text.brief(e.getOriginalMessage(), 150));
    } catch (InvalidInputException e) {
      throw e.at("invalid CSV at row " + row);
    }
    if (table.totalsRow > 0) {
      // Leaving the row out would lose it if it is data after all.
      throw new InvalidInputException(
          "invalid CSV at row " + table.totalsRow + ": it is a row of totals; remove it");
    }
    return Json.later(table.json.add("]"));
  }

  /** Whether a row has a label such as "Total", and otherwise only amounts. */
  private static boolean isTotals(List<String> cells) {
    List<String> filled = cells.stream().filter(cell -> !cell.isBlank()).toList();
    return TOTAL.matcher(filled.get(0)).matches()
        && filled.stream().skip(1).allMatch(AMOUNT.asMatchPredicate());
  }

  /** Spreadsheets save with semicolons where a comma is the decimal sign, so the header decides. */
  private static char separator(String text) {
    Matcher header = HEADER.matcher(text);
    String unquoted = header.lookingAt() ? header.group(1).replaceAll("\"[^\"]*+\"", "") : "";
    return Stream.of(',', ';', '\t', '|')
        .max(Comparator.comparingLong(sign -> unquoted.chars().filter(c -> c == sign).count()))
        .orElseThrow();
  }

  private static List<String> cells(JsonParser parser) {
    List<String> cells = new ArrayList<>();
    while (parser.nextToken() == JsonToken.VALUE_STRING) {
      if (cells.size() == MAX_COLUMNS) {
        throw new InvalidInputException("it has more than " + MAX_COLUMNS + " columns");
      }
      cells.add(parser.getString());
    }
    return cells;
  }

  private void add(List<String> cells) {
    if (names.isEmpty()) {
      names = names(cells);
      return;
    }
    if (cells.size() < names.size()
        || !cells.stream().skip(names.size()).allMatch(String::isBlank)) {
      throw new InvalidInputException(
          "it has %d values, but the first row names %d; remove any title or footer, and quote a value that has the separator in it"
              .formatted(cells.size(), names.size()));
    }
    String before = length == 0 ? "{" : ",{";
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equals(NAMELESS)) {
        requireEmpty(cells.get(i), i);
        continue;
      }
      json.add(before).add(names.get(i)).add(":").add(JsonWriter.quoted(cells.get(i)));
      length += names.get(i).length() + JsonWriter.quotedLength(cells.get(i)) + 2;
      before = ",";
    }
    json.add("}");
    if (length > maxLength) {
      throw new InvalidInputException(
          "as JSON it would be over " + maxLength + " characters; send fewer rows at a time");
    }
  }

  private static void requireEmpty(String cell, int column) {
    if (!cell.isBlank()) {
      throw new InvalidInputException(
          "column "
              + (column + 1)
              + " has a value but no name; the first row must name the columns");
    }
  }

  /** The header's names as JSON strings, up to its last. A column between them may be nameless. */
  private static List<String> names(List<String> header) {
    List<String> names = new ArrayList<>(header.stream().map(String::strip).toList());
    while (names.get(names.size() - 1).isEmpty()) {
      names.remove(names.size() - 1);
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name) && !name.isEmpty()) {
        throw new InvalidInputException("two columns are named \"" + Text.brief(name, 40) + "\"");
      }
    }
    return names.stream().map(name -> Json.of(name).toString()).toList();
  }
}
