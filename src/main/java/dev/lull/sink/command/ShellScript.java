package dev.lull.sink.command;

import static dev.lull.sink.command.SafePositions.EVENT_TEXT;

import dev.lull.support.text.InvalidInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a shell command so that each placeholder is a variable, which expands to one literal
 * word whatever quotes stand around it.
 *
 * <p>The parser accepts a placeholder in a word, in the word of a POSIX {@code ${name:-word}}, in
 * the file name of a redirection and in a here-document. Any other construct, such as arithmetic,
 * is an <em>unsafe region</em> that no text of the event may enter. {@link SafePositions} then
 * judges the words of each command.
 */
final class ShellScript {

  private static final Pattern HERE_DOCUMENT =
      Pattern.compile("\\d*<<(?!<)-?[ \\t]*([^\\s;&|()<>]+)");
  private static final Pattern REDIRECTION =
      Pattern.compile("\\d*(<<<|<>|>>|>\\||[<>]&?)[ \\t]*|&>>?[ \\t]*");
  private static final String NAME = "([A-Za-z_]\\w*|\\d+|[-@*#?$!])";
  private static final Pattern PARAMETER =
      Pattern.compile("\\$(?:" + NAME + "|\\{#?" + NAME + "(?::\\d+){0,2}})");

  /** The start of an expansion whose word the shell uses only as text or as a pattern. */
  private static final Pattern PARAMETER_WITH_WORD =
      Pattern.compile("\\$\\{" + NAME + "(:?[-+=?]|[#%/^,])");

  private static final String OPERATORS = " \t\n;&|()<>";

  private final String text;
  private final SafePositions positions;
  private final StringBuilder out = new StringBuilder();
  private int at;
  private int placeholders;

  /** How many placeholders, and expansions that may hold one's text, have been read. */
  private int eventTexts;

  private ShellScript(String text, SafePositions positions) {
    this.text = text;
    this.positions = positions;
  }

  /** Takes the fixed texts that stand before, between and after the placeholders. */
  static String withVariables(List<String> literals) {
    if (literals.size() == 1) {
      return literals.get(0);
    }
    SafePositions positions = new SafePositions();
    ShellScript script;
    int tainted;
    // A loop or a function may use a variable above the line that assigns it, so the script is
    // read again until no further variable turns out to hold the event's text.
    do {
      tainted = positions.taintedCount();
      script = new ShellScript(String.join(EVENT_TEXT, literals), positions);
      script.commands("");
    } while (positions.taintedCount() > tainted);
    return script.out.toString();
  }

  static String variable(int index) {
    return "lull_" + index;
  }

  /** Reads commands up to a closing bracket or backtick, or to the end if there is no closer. */
  private void commands(String closer) {
    List<String> words = new ArrayList<>();
    Deque<MatchResult> hereDocuments = new ArrayDeque<>();
    // Between "case" and "esac", a ")" ends a pattern and closes nothing.
    int openCases = 0;
    while (at < text.length()) {
      List<String> command = SafePositions.withoutKeywords(words);
      int cases = openCases + SafePositions.caseDepthChange(command);
      if (!closer.isEmpty() && sees(closer) && (cases <= 0 || closer.equals("`"))) {
        break;
      }
      MatchResult hereDocument = seen(HERE_DOCUMENT);
      if (hereDocument != null) {
        hereDocuments.add(hereDocument);
        copyUnsafe(hereDocument.end(), "the delimiter of a here-document");
      } else if (sees(" ") || sees("\t") || sees("\\\n")) {
        copy(sees("\\") ? 2 : 1);
      } else if (sees("#")) {
        int end = text.indexOf('\n', at);
        copyUnsafe(end < 0 ? text.length() : end, "a comment");
      } else if (!construct(command, words, closer)) {
        positions.check(words);
        words.clear();
        openCases = cases;
        separator(hereDocuments);
      }
    }
    positions.check(words);
  }

  /** Reads the next piece of a command. Returns false if the command ends here. */
  private boolean construct(List<String> command, List<String> words, String closer) {
    MatchResult redirection = seen(REDIRECTION);
    if (sees("((")) {
      unsafeRegion(1, ")", "arithmetic");
    } else if (sees("<(") || sees(">(")) {
      unsafeRegion(2, ")", "a process substitution");
    } else if (command.isEmpty() && (sees("[[ ") || sees("[[\t") || sees("[[\n"))) {
      unsafeRegion(1, "]", "[[ ]]");
    } else if (redirection != null) {
      copy(redirection.end() - at);
      positions.checkRedirection(redirection.group().strip(), word(closer));
    } else if (OPERATORS.indexOf(text.charAt(at)) < 0) {
      words.add(word(closer));
    } else if (sees("(") && text.charAt(Math.max(0, at - 1)) == '=') {
      unsafeRegion(1, ")", "an array");
    } else {
      if (sees("(") && command.size() == 1) {
        positions.noteFunction();
      }
      return false;
    }
    return true;
  }

  private void separator(Deque<MatchResult> hereDocuments) {
    char separator = text.charAt(at);
    copy(1);
    if (separator == '(') {
      commands(")");
      close(")");
    }
    while (separator == '\n' && !hereDocuments.isEmpty()) {
      hereDocument(hereDocuments.remove().group(1));
    }
  }

  private void hereDocument(String delimiter) {
    String plain = delimiter.replaceAll("['\"\\\\]", "");
    Matcher last = Pattern.compile("(?m)^\\t*" + Pattern.quote(plain) + "$").matcher(text);
    int end = last.find(at) ? last.end() : text.length();
    if (!plain.equals(delimiter)) {
      copyUnsafe(end, "a here-document with a quoted delimiter");
    }
    while (at < end) {
      expandable(new StringBuilder(), true);
    }
  }

  /** Returns the word without its quotes, and with the marks of {@link SafePositions} in it. */
  private String word(String closer) {
    StringBuilder word = new StringBuilder();
    while (at < text.length()
        && OPERATORS.indexOf(text.charAt(at)) < 0
        && !(closer.equals("`") && sees("`"))) {
      wordPart(word);
    }
    return word.toString();
  }

  private void wordPart(StringBuilder word) {
    if (sees("'")) {
      copy(1);
      while (at < text.length() && !sees("'")) {
        character(word, "'\"", "\"'");
      }
      close("'");
    } else if (sees("\"")) {
      copy(1);
      while (at < text.length() && !sees("\"")) {
        expandable(word, true);
      }
      close("\"");
    } else if (sees("$'")) {
      unsafeRegion(2, "'", "$'...'");
    } else {
      expandable(word, false);
    }
  }

  /** Reads one character or expansion, where {@code $}, backticks and backslashes are special. */
  private void expandable(StringBuilder word, boolean quoted) {
    if (sees("\\" + EVENT_TEXT) || sees("$" + EVENT_TEXT)) {
      // Unescaped, this character would join with the variable that follows it.
      word.append(text.charAt(at));
      out.append('\\').append(text.charAt(at++));
    } else if (sees("\\") && at + 1 < text.length()) {
      word.append(sees("\\\n") ? "" : text.charAt(at + 1));
      copy(2);
    } else {
      int before = eventTexts;
      if (expansion(quoted)) {
        word.append(SafePositions.expansion(eventTexts > before, quoted));
      } else {
        character(word, quoted ? "" : "\"", quoted ? "" : "\"");
      }
    }
  }

  /** Reads an expansion, and returns false if none starts here. */
  private boolean expansion(boolean quoted) {
    MatchResult parameter = seen(PARAMETER);
    MatchResult withWord = seen(PARAMETER_WITH_WORD);
    if (sees("$((") || sees("$[")) {
      unsafeRegion(2, sees("$[") ? "]" : ")", "arithmetic");
    } else if (sees("$(") || sees("`")) {
      String closer = sees("`") ? "`" : ")";
      copy(sees("`") ? 1 : 2);
      commands(closer);
      close(closer);
      eventTexts += positions.hasFunction() ? 1 : 0;
    } else if (parameter != null) {
      noteUse(parameter.group(parameter.group(1) == null ? 2 : 1));
      copy(parameter.end() - at);
    } else if (withWord != null) {
      parameterWithWord(withWord, quoted);
    } else if (sees("${")) {
      unsafeRegion(2, "}", "this form of ${...}");
    } else {
      return false;
    }
    return true;
  }

  private void parameterWithWord(MatchResult start, boolean quoted) {
    int before = eventTexts;
    copy(start.end() - at);
    StringBuilder word = new StringBuilder();
    while (at < text.length() && !sees("}")) {
      if (quoted && (sees("'") || sees("$'"))) {
        copy(1);
      } else {
        wordPart(word);
      }
    }
    close("}");
    if (start.group(2).endsWith("=") && eventTexts > before) {
      positions.taint(start.group(1));
    }
    noteUse(start.group(1));
  }

  private void noteUse(String parameter) {
    eventTexts += positions.isTainted(parameter) ? 1 : 0;
  }

  private void character(StringBuilder word, String before, String after) {
    if (sees(EVENT_TEXT)) {
      out.append(before).append("${").append(variable(placeholders++)).append('}').append(after);
      eventTexts++;
    } else {
      out.append(text.charAt(at));
    }
    word.append(text.charAt(at++));
  }

  /** Copies a bracketed construct, and refuses any text of the event in it. */
  private void unsafeRegion(int openerLength, String closer, String name) {
    int start = at;
    int before = eventTexts;
    copy(openerLength);
    String opener = text.substring(at - 1, at);
    for (int depth = 1; depth > 0; ) {
      if (at == text.length()) {
        throw missing(closer);
      } else if (sees(closer) || sees(opener)) {
        depth += sees(closer) ? -1 : 1;
        copy(1);
      } else if (closer.equals("'")) {
        copy(sees("\\") && at + 1 < text.length() ? 2 : 1);
      } else {
        wordPart(new StringBuilder());
      }
    }
    String region = text.substring(start, at);
    if (eventTexts > before || region.contains(EVENT_TEXT)) {
      throw SafePositions.refuse("in " + name);
    }
    if (!closer.equals("'")) {
      positions.refuseTaintedNames(region, "in " + name);
    }
  }

  /** Copies text that the shell does not expand, so that a placeholder in it would do nothing. */
  private void copyUnsafe(int end, String name) {
    if (text.substring(at, end).contains(EVENT_TEXT)) {
      throw new InvalidInputException("a placeholder cannot stand in " + name);
    }
    copy(end - at);
  }

  private void close(String closer) {
    if (!sees(closer)) {
      throw missing(closer);
    }
    copy(1);
  }

  private boolean sees(String wanted) {
    return text.startsWith(wanted, at);
  }

  private @Nullable MatchResult seen(Pattern wanted) {
    Matcher matcher = wanted.matcher(text).region(at, text.length());
    return matcher.lookingAt() ? matcher : null;
  }

  private void copy(int count) {
    out.append(text, at, at + count);
    at += count;
  }

  private static InvalidInputException missing(String closer) {
    return new InvalidInputException("a closing " + closer + " is missing");
  }
}
