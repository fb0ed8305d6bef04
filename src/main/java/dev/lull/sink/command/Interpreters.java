package dev.lull.sink.command;

import static dev.lull.sink.command.SafePositions.EVENT_TEXT;

import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Refuses commands that would hand an event's text to a well-known interpreter as its program. A
 * word has {@link SafePositions#EVENT_TEXT} wherever that text stands.
 */
final class Interpreters {

  private static final Pattern SHELL =
      Pattern.compile("(.*/)?((ba|da|a|z|k|mk|c|tc|fi)?sh|su|runuser|flock)");
  private static final Pattern SCRIPT_FLAG =
      Pattern.compile("(?s)-[a-zA-Z]*c[a-zA-Z]*|--command(=.*)?");
  private static final Pattern EVALUATES = Pattern.compile("(.*/)?(eval|ssh|watch)");

  /** Other languages, and the options by which each takes a program as text. */
  private static final Map<Pattern, Pattern> LANGUAGES =
      Map.of(
          Pattern.compile("(.*/)?(python|pypy)[\\d.]*"), Pattern.compile("-[a-zA-Z]*c"),
          Pattern.compile("(.*/)?(perl|ruby|lua|luajit|osascript|Rscript)[\\d.]*"),
              Pattern.compile("-[a-zA-Z]*[eE]"),
          Pattern.compile("(.*/)?(node|nodejs|bun|deno)"),
              Pattern.compile("-pe|-[ep]|(--)?eval=?|--print=?"),
          Pattern.compile("(.*/)?php[\\d.]*"), Pattern.compile("-r"),
          Pattern.compile("(.*/)?(pwsh|psql)"), Pattern.compile("(?i)--?command=?|-c"));

  private static final Pattern SCRIPT_FILE =
      Pattern.compile("--|-m|[\\w.~/][\\w.~/-]*(/[\\w-]+|\\.[a-zA-Z]\\w*)");
  private static final Pattern AWK = Pattern.compile("(.*/)?[gmn]?awk");

  /** The words that may come before a program's name, as in {@code sudo -n timeout 5 ssh}. */
  private static final Pattern WRAPPER =
      Pattern.compile(
          "(?s)\\w+=.*|-.*|\\d+[smh]?|(.*/)?(exec|command|env|sudo|nohup|nice|time|timeout)");

  private Interpreters() {}

  /** {@code piped} says that an event's text may reach this command's standard input unquoted. */
  static void refuseCode(List<String> words, boolean piped) {

    List<String> command =
        words.stream().dropWhile(word -> WRAPPER.matcher(word).matches()).toList();
    if (command.isEmpty()) {
      return;
    }
    if (command.get(0).contains(EVENT_TEXT)) {
      throw new InvalidInputException("a placeholder cannot name the program to run");
    }
    // After a wrapper's option, as in "sudo -u deploy ssh", any word may be the program.
    boolean wrapped =
        words.stream().limit(words.size() - command.size()).anyMatch(word -> word.startsWith("-"));
    boolean runsIt =
        IntStream.range(0, wrapped ? command.size() : 1)
            .anyMatch(start -> runsAsCode(command.subList(start, command.size()), piped));
    if (runsIt || script(command).contains(EVENT_TEXT)) {
      throw new InvalidInputException(
          "a placeholder here would run as code; pass it as an argument, as in"
              + " [sh, -c, 'echo \"$1\"', sh, '#root.entity_id'], or read the event from standard input");
    }
  }

  private static boolean runsAsCode(List<String> command, boolean piped) {
    String program = command.get(0).replaceFirst(".*/", "");
    boolean hasPlaceholder = command.stream().anyMatch(word -> word.contains(EVENT_TEXT));
    long options = command.stream().filter(word -> word.startsWith("-")).count();
    long operands = command.size() - 1 - options;
    if ((EVALUATES.matcher(program).matches() && hasPlaceholder)
        || programText(command).contains(EVENT_TEXT)) {
      return true;
    }
    return switch (program) {
      // If each option takes an operand, only the host is left, and ssh runs its standard input.
      case "ssh" ->
          piped
              && (operands <= options + 1
                  || SHELL.matcher(command.get(command.size() - 1)).matches());
      default ->
          piped && SHELL.matcher(program).matches() && (operands == 0 || command.contains("-s"));
    };
  }

  /** What the command gives to another language as its program, as with {@code python -c}. */
  private static String programText(List<String> command) {
    if (AWK.matcher(command.get(0)).matches()) {
      int at = 1;
      while (at < command.size() && command.get(at).startsWith("-")) {
        at += command.get(at).matches("-[vF]") ? 2 : 1;
      }
      return at < command.size() ? command.get(at) : "";
    }
    StringBuilder text = new StringBuilder();
    LANGUAGES.forEach(
        (language, option) -> {
          // The words after the name of a script file are that script's arguments.
          for (int at = 1;
              language.matcher(command.get(0)).matches()
                  && at < command.size()
                  && !SCRIPT_FILE.matcher(command.get(at)).matches();
              at++) {
            String word = command.get(at);
            if (option.matcher(word).matches() && at + 1 < command.size()) {
              text.append(command.get(++at));
            } else if (option.matcher(word).lookingAt()) {
              text.append(word);
            }
          }
        });
    return text.toString();
  }

  /** The script of a {@code sh -c} anywhere in the command. It is empty if there is none. */
  private static String script(List<String> command) {
    List<String> fromFlag =
        command.stream()
            .dropWhile(word -> !SHELL.matcher(word).matches())
            .dropWhile(word -> !SCRIPT_FLAG.matcher(word).matches())
            .toList();
    int script = 0;
    while (script < fromFlag.size() && fromFlag.get(script).matches("[-+][-a-zA-Z]*")) {
      script += fromFlag.get(script).matches("[-+][a-zA-Z]*[oO]") ? 2 : 1;
    }
    return String.join(" ", fromFlag.subList(0, Math.min(script + 1, fromFlag.size())));
  }
}
