package dev.lull.sink.command;

import dev.lull.support.text.InvalidInputException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The positions in a shell command at which dash and bash take an event's text as plain data: the
 * value of an assignment, an argument of an external program, and an argument of the few built-in
 * commands that {@link #isSafe} lists. Every other position is refused.
 *
 * <p>A variable that may hold the event's text is <em>tainted</em>, and counts as a placeholder.
 */
final class SafePositions {

  /** Marks the event's text in a word. No command can contain this character. */
  static final String EVENT_TEXT = "\0";

  /** Marks an unquoted expansion of the event's text, which may become several words. */
  private static final String SPLIT = "\1";

  /** Marks an expansion that has nothing of the event in it. */
  private static final String EXPANSION = "$";

  /** Stands for all the positional parameters among the tainted names. */
  private static final String ARGUMENTS = "@";

  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)([A-Za-z_]\\w*)\\+?=.*");

  /** The shell evaluates these variables, or uses them to find the code that it runs. */
  private static final Pattern SHELL_VARIABLE =
      Pattern.compile(
          "BASH\\w*|PS\\d|LD_\\w+|ENV|PATH|IFS|OPTIND|S?RANDOM|SECONDS|LINENO|HISTCMD|MAILCHECK"
              + "|PROMPT_COMMAND|SHELLOPTS");

  private static final Set<String> KEYWORDS =
      Set.of("!", "{", "if", "then", "elif", "else", "while", "until", "do", "time");

  /** These run the command that follows them and their options, even if it is built in. */
  private static final Pattern PREFIX = Pattern.compile("command|builtin|-[-p]");

  /** The built-in commands of dash and bash that {@link #isSafe} has no rule for. */
  private static final Pattern OTHER_BUILT_IN =
      Pattern.compile(
          "\\.|alias|bg|bind|break|caller|comp(gen|lete|opt)|continue|coproc|declare|dirs|disown"
              + "|enable|eval|fc|fg|function|getopts|hash|help|history|jobs|let|logout|mapfile|popd"
              + "|pushd|read|readarray|select|shift|shopt|source|suspend|times|trap|type|typeset"
              + "|ulimit|umask|unalias|unset|wait");

  private final Set<String> tainted = new HashSet<>(Set.of("_"));
  private boolean hasFunction;

  /** The marks that stand for an expansion in a word. */
  static String expansion(boolean hasEventText, boolean quoted) {
    return !hasEventText ? EXPANSION : quoted ? EVENT_TEXT : EVENT_TEXT + SPLIT;
  }

  static List<String> withoutKeywords(List<String> words) {
    return words.stream().dropWhile(KEYWORDS::contains).toList();
  }

  /** Gives 1 for a command that opens a {@code case}, and -1 for one that closes it. */
  static int caseDepthChange(List<String> command) {
    return command.indexOf("case") == 0 ? 1 : command.indexOf("esac") == 0 ? -1 : 0;
  }

  static InvalidInputException refuse(String where) {
    return new InvalidInputException(
        "a placeholder, or a variable that holds one, cannot stand "
            + where
            + ", where a shell may run its text; pass it to a program as an argument, or read the"
            + " event from standard input");
  }

  /** Checks one simple command, and notes the variables that it taints. */
  void check(List<String> words) {
    List<String> command =
        withoutKeywords(words).stream()
            .dropWhile(word -> assign(word) || PREFIX.matcher(word).matches())
            .toList();
    if (command.isEmpty()) {
      return;
    }
    String program = command.get(0);
    List<String> arguments = command.subList(1, command.size());
    noteEffects(program, arguments);
    Interpreters.refuseCode(command, true);
    if (arguments.stream().anyMatch(SafePositions::hasEventText) && !isSafe(program, arguments)) {
      throw refuse(
          isFixedName(program)
              ? "at this place after " + program
              : "after a computed command name");
    }
  }

  /** Bash expands the word after {@code >&} twice. Any other target is a file's name or text. */
  void checkRedirection(String operator, String target) {
    if (operator.endsWith("&") && hasEventText(target)) {
      throw refuse("after " + operator);
    }
  }

  /** In arithmetic, a name needs no {@code $} to be evaluated. */
  void refuseTaintedNames(String text, String where) {
    if (NAME.matcher(text).results().map(MatchResult::group).anyMatch(tainted::contains)) {
      throw refuse(where);
    }
  }

  /** A function may be given the event's text, and may print it. */
  void noteFunction() {
    hasFunction = true;
    tainted.add(ARGUMENTS);
  }

  boolean hasFunction() {
    return hasFunction;
  }

  void taint(String name) {
    if (SHELL_VARIABLE.matcher(name).matches()) {
      throw refuse("in the value of " + name);
    }
    tainted.add(name);
  }

  boolean isTainted(String parameter) {
    return tainted.contains(parameter.matches("[1-9]\\d*|\\*") ? ARGUMENTS : parameter);
  }

  int taintedCount() {
    return tainted.size();
  }

  private boolean isSafe(String program, List<String> arguments) {
    return switch (program) {
      case "echo", "cd", "kill", "exit", "return", "true", "false", ":", "case", "for" -> true;
      // Bash reads "-v" as the name of a variable to assign, and evaluates a subscript in that.
      case "printf" -> arguments.get(0).matches("(?s)--|[^-$\0].*");
      case "test", "[" -> cannotNameAVariable(arguments);
      case "export", "local", "readonly" ->
          arguments.stream().allMatch(word -> ASSIGNMENT.matcher(word).matches());
      case "set" -> arguments.get(0).equals("--");
      default -> isFixedName(program) && !OTHER_BUILT_IN.matcher(program).matches();
    };
  }

  private void noteEffects(String program, List<String> arguments) {
    boolean hasEventText = arguments.stream().anyMatch(SafePositions::hasEventText);
    switch (program) {
      case "export", "local", "readonly", "declare", "typeset", "let" -> {
        if (program.equals("let") || arguments.stream().anyMatch(word -> word.startsWith("-"))) {
          refuseTaintedNames(String.join(" ", arguments), "after " + program);
        }
        arguments.forEach(this::assign);
      }
      case "read", "mapfile", "readarray", "getopts" -> {
        tainted.addAll(List.of("REPLY", "MAPFILE", "OPTARG"));
        arguments.stream().filter(word -> NAME.matcher(word).matches()).forEach(this::taint);
      }
      case "for" ->
          arguments.stream()
              .limit(1)
              .filter(name -> hasEventText || (arguments.size() == 1 && isTainted("1")))
              .forEach(this::taint);
      case "set" -> tainted.addAll(hasEventText ? Set.of(ARGUMENTS) : Set.of());
      case "function" -> {
        noteFunction();
        check(arguments.stream().skip(1).toList());
      }
      case "alias" -> throw refuse("in a script that defines an alias");
      default -> {}
    }
  }

  /** Returns whether the word is an assignment, and taints its variable if need be. */
  private boolean assign(String word) {
    Matcher assignment = ASSIGNMENT.matcher(word);
    if (assignment.matches() && hasEventText(word)) {
      taint(assignment.group(1));
    }
    return assignment.matches();
  }

  /** Bash's {@code test -v} evaluates a subscript, and the event's text may itself be "-v". */
  private static boolean cannotNameAVariable(List<String> arguments) {
    return arguments.stream().noneMatch(word -> word.contains(SPLIT))
        && IntStream.range(1, arguments.size())
            .filter(at -> hasEventText(arguments.get(at)))
            .noneMatch(at -> arguments.get(at - 1).matches("(?s)-v|-R|.*[$\0].*"));
  }

  /** Whether a name cannot turn out to be a built-in command's, or the start of a subscript. */
  private static boolean isFixedName(String program) {
    return program.matches("[^$*?\\[{]+|[^*?\\[{]*/.*");
  }

  private static boolean hasEventText(String word) {
    return word.contains(EVENT_TEXT);
  }
}
