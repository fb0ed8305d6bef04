package dev.lull.app.admin;

import dev.lull.support.text.InvalidInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param next pass it as {@code after} for more; null at the end. A search looks at a bounded
 *     number of rows a call, so a page may be short or even empty and still have a next.
 */
public record Page<T>(List<T> items, @Nullable String next) {

  private static final int MAX_ITEMS = 1000;

  static int checkLimit(int limit) {
    if (limit < 1 || limit > MAX_ITEMS) {
      throw new InvalidInputException("limit must be from 1 to " + MAX_ITEMS);
    }
    return limit;
  }
}
