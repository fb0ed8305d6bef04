package dev.lull.app.admin;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a page ended, in a list that is ordered by a time and then an id. */
record PageCursor(Instant time, UUID id) {

  private static final Pattern WRITTEN =
      Pattern.compile("([^_]+)_(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})");

  /** Reads an earlier page's {@code next}. Null means the start of the list. */
  static PageCursor after(@Nullable String next) {
    if (next == null) {
      return new PageCursor(Instant.EPOCH, new UUID(0, 0));
    }
    Matcher parts = WRITTEN.matcher(next);
    if (!parts.matches()) {
      throw unreadable();
    }
    return new PageCursor(Times.instant(parts.group(1)), UUID.fromString(parts.group(2)));
  }

  static InvalidInputException unreadable() {
    return new InvalidInputException("after must be the \"next\" of an earlier page");
  }

  @Override
  public String toString() {
    return time + "_" + id;
  }
}
