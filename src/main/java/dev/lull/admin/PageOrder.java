package dev.lull.admin;

import dev.lull.database.Row;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Times;
import java.time.Instant;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The order of a list by a time and then an id, and where in it a page ended. */
record PageOrder(String timeColumn, String idColumn) {

  private static final Pattern WRITTEN =
      Pattern.compile("([^_]+)_(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})");

  static InvalidInputException notAPlace() {
    return new InvalidInputException("after must be the \"next\" of an earlier page");
  }

  /** A search of these rows in this order, from just after an earlier page's {@code next}. */
  Search search(String rows, @Nullable String after) {
    Search search = new Search(rows, timeColumn + ", " + idColumn);
    if (after == null) {
      return search;
    }
    Matcher place = WRITTEN.matcher(after);
    if (!place.matches()) {
      throw notAPlace();
    }
    Instant time = Times.instant(place.group(1));
    return search.within(
        "%1$s >= ? AND (%1$s > ? OR %2$s > ?)".formatted(timeColumn, idColumn),
        time,
        time,
        UUID.fromString(place.group(2)));
  }

  String placeOf(Row row) {
    return row.instant(timeColumn) + "_" + row.uuid(idColumn);
  }
}
