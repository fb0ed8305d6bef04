package dev.lull.support.expression;

import dev.lull.support.text.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelParseException;

/**
 * Says what to mend in an expression that Spring cannot parse. Spring's own words name its tokens.
 */
final class ParseErrors {

  private static final String OPENERS = "([{";
  private static final String CLOSERS = ")]}";

  private ParseErrors() {}

  static String explain(String source, SpelParseException failure) {
    if (failure.getSimpleMessage().contains("'\u00a0'")) {
      return Text.NO_BREAK_SPACE;
    }
    String rest = source.substring(Math.min(Math.max(0, failure.getPosition()), source.length()));
    String near = "\"" + Text.brief(rest.strip(), 20) + "\"";
    return switch (failure.getMessageCode()) {
      case NON_TERMINATING_QUOTED_STRING -> "a closing ' is missing";
      case NON_TERMINATING_DOUBLE_QUOTED_STRING -> "a closing \" is missing";
      case MISSING_CHARACTER -> "write && or || with both characters, at " + near;
      case LEFT_OPERAND_PROBLEM -> "a value is missing before " + near;
      case RIGHT_OPERAND_PROBLEM -> "a value is missing after an operator, at " + near;
      case UNEXPECTED_DATA_AFTER_DOT ->
          "a name must follow a dot; write other fields as data['a-b'], and elements as items[0]";
      case OOD, RUN_OUT_OF_ARGUMENTS, NOT_EXPECTED_TOKEN, MORE_INPUT ->
          unbalanced(source)
              .orElse(
                  rest.isBlank() || failure.getMessageCode() == SpelMessage.OOD
                      ? "it ends too early"
                      : "an operator, a comma or quotes may be missing at " + near);
      default -> failure.getSimpleMessage().replaceFirst("^EL\\d+E: ", "");
    };
  }

  private static Optional<String> unbalanced(String source) {
    Deque<Character> expected = new ArrayDeque<>();
    for (char c : source.replaceAll("'[^']*+'|\"[^\"]*+\"", "").toCharArray()) {
      if (OPENERS.indexOf(c) >= 0) {
        expected.push(CLOSERS.charAt(OPENERS.indexOf(c)));
      } else if (CLOSERS.indexOf(c) >= 0 && expected.isEmpty()) {
        return Optional.of("a " + c + " closes nothing");
      } else if (CLOSERS.indexOf(c) >= 0 && expected.element() == c) {
        expected.pop();
      } else if (CLOSERS.indexOf(c) >= 0) {
        break;
      }
    }
    return Optional.ofNullable(expected.peek())
        .map(closer -> "a closing " + closer + " is missing");
  }
}
