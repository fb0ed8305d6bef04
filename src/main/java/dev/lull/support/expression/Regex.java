package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.MeteredText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A regular expression that pays for each character it looks at, and so for its backtracking. */
final class Regex {

  private static final int STEPS_PER_MATCH = 8;

  private final Pattern pattern;

  /** A pattern can loop without looking at any character, so none may come from an event. */
  Regex(ExpressionNode written) {
    if (!(written instanceof ExpressionNode.Constant constant
        && constant.value() instanceof String text)) {
      throw new InvalidInputException(
          "a regular expression must be fixed text; to look for an event's own text, use contains, startsWith or replace");
    }
    try {
      this.pattern = Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException(
          "'" + text + "' is not a regular expression: " + e.getDescription());
    }
  }

  boolean matches(String text, Budget budget) {
    return matcher(text, budget).matches();
  }

  String replace(String text, String replacement, boolean all, Budget budget) {
    Matcher found = matcher(text, budget);
    if (!found.find()) {
      return text;
    }
    long references = replacement.chars().filter(c -> c == '$').count();
    StringBuilder out = new StringBuilder();
    do {
      budget.spend(STEPS_PER_MATCH + replacement.length());
      // Each reference to a group may copy all of the text.
      long inserted = replacement.length() + references * longestGroup(found);

      budget.checkSize(inserted);
      found.appendReplacement(out, replacement);
      budget.checkSize(out.length());
    } while (all && found.find());
    return found.appendTail(out).toString();
  }

  private static int longestGroup(Matcher found) {
    int longest = 0;
    for (int group = 0; group <= found.groupCount(); group++) {
      longest = Math.max(longest, found.end(group) - found.start(group));
    }
    return longest;
  }

  /** As {@link String#split(String, int)}, but it stops once the list is too large. */
  List<?> split(String text, int limit, Budget budget) {
    Matcher found = matcher(text, budget);
    BoundedList pieces = new BoundedList();
    int start = 0;
    while ((limit <= 0 || pieces.size() < limit - 1) && found.find()) {
      if (found.end() > 0) {
        pieces.append(text.substring(start, found.start()), budget);
        start = found.end();
      }
    }
    pieces.append(text.substring(start), budget);
    while (limit == 0
        && start > 0
        && !pieces.isEmpty()
        && "".equals(pieces.get(pieces.size() - 1))) {
      pieces.remove(pieces.size() - 1);
    }
    return pieces;
  }

  private Matcher matcher(String text, Budget budget) {
    return pattern.matcher(new MeteredText(text, () -> budget.spend(1)));
  }
}
