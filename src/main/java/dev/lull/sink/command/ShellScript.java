package dev.lull.sink.command;

import dev.lull.support.text.InvalidInputException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a shell command so that each placeholder is a variable, expanded as one literal word
 * whatever quotes stand around it. It follows the shell's quoting just far enough for that.
 */
final class ShellScript {

  private static final char HOLE = ShellWords.HOLE.charAt(0);
  private static final Pattern HERE_DOCUMENT =
      Pattern.compile("<<-?[ \\t]*(['\"\\\\]?)([\\w.-]+)['\"]?");

  private final String text;
  private final StringBuilder out = new StringBuilder();
  private int at;
  private int holes;

  private ShellScript(String text) {
    this.text = text;
  }

  /** Takes the text around the placeholders. */
  static String withVariables(List<String> literals) {
    ShellScript script = new ShellScript(String.join(ShellWords.HOLE, literals));
    script.commands("");
    return script.out.toString();
  }

  static String variable(int index) {
    return "lull_" + index;
  }

  /** Reads commands up to a closing bracket or backtick, and checks each. */
  private void commands(String closer) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    Deque<MatchResult> hereDocuments = new ArrayDeque<>();
    while (at < text.length() && (closer.isEmpty() || !text.startsWith(closer, at))) {
      char c = text.charAt(at);
      Matcher here = HERE_DOCUMENT.matcher(text).region(at, text.length());
      if (here.lookingAt()) {
        hereDocuments.add(here.toMatchResult());
        copy(here.end() - at);
      } else if (c == '#' && word.isEmpty()) {
        inert(indexOrEnd("\n"), "a comment");
      } else if (" \t\n;&|()".indexOf(c) < 0) {
        wordPart(word);
      } else {
        endWord(word, words);
        boolean redirection = c == '&' && at > 0 && "<>".indexOf(text.charAt(at - 1)) >= 0;
        if (c != ' ' && c != '\t' && !redirection) {
          ShellWords.refuseCode(
              words, holes > 0 || (!hereDocuments.isEmpty() && text.contains(ShellWords.HOLE)));
          words.clear();
        }
        copy(1);
        if (c == '(') {
          nested(")");
        }
        while (c == '\n' && !hereDocuments.isEmpty()) {
          hereDocument(hereDocuments.remove());
        }
      }
    }
    endWord(word, words);
    ShellWords.refuseCode(words, holes > 0);
  }

  private void wordPart(StringBuilder word) {
    char c = text.charAt(at);
    if (c == '\'') {
      copy(1);
      while (at < text.length() && text.charAt(at) != '\'') {
        character(word, "'\"", "\"'");
      }
      close("'");
    } else if (c == '"') {
      copy(1);
      while (at < text.length() && text.charAt(at) != '"') {
        expandable(word, "");
      }
      close("\"");
    } else {
      expandable(word, "\"");
    }
  }

  /** One step where {@code $}, backticks and backslashes are special. */
  private void expandable(StringBuilder word, String quote) {
    if (text.startsWith("$((", at)) {
      inert(indexOrEnd("))"), "arithmetic, where some shells run it");
    } else if (text.startsWith("$(", at) || text.startsWith("`", at)) {
      boolean backtick = text.charAt(at) == '`';
      int before = holes;
      copy(backtick ? 1 : 2);
      nested(backtick ? "`" : ")");
      // What the inner command prints may be the event's text.
      word.append(holes > before ? HOLE : '$');
    } else if (text.startsWith("\\" + HOLE, at) || text.startsWith("$" + HOLE, at)) {
      // Alone, either would join with the variable that follows.
      word.append(text.charAt(at));
      out.append('\\').append(text.charAt(at++));
    } else if (text.charAt(at) == '\\' && at + 1 < text.length()) {
      word.append(text.charAt(at + 1));
      copy(2);
    } else {
      character(word, quote, quote);
    }
  }

  private void character(StringBuilder word, String before, String after) {
    char c = text.charAt(at++);
    word.append(c);
    out.append(c == HOLE ? before + "${" + variable(holes++) + "}" + after : c);
  }

  private void hereDocument(MatchResult opening) {
    Matcher last =
        Pattern.compile("(?m)^\\t*" + Pattern.quote(opening.group(2)) + "$").matcher(text);
    int end = last.find(at) ? last.end() : text.length();
    if (!opening.group(1).isEmpty()) {
      inert(end, "a here-document with a quoted delimiter");
    }
    while (at < end) {
      expandable(new StringBuilder(), "");
    }
  }

  private void nested(String closer) {
    commands(closer);
    close(closer);
  }

  private void close(String closer) {
    if (!text.startsWith(closer, at)) {
      throw new InvalidInputException("a closing " + closer + " is missing");
    }
    copy(1);
  }

  /** Copies a stretch in which no placeholder may stand. */
  private void inert(int end, String where) {
    if (text.substring(at, end).contains(ShellWords.HOLE)) {
      throw new InvalidInputException("a placeholder cannot stand in " + where);
    }
    copy(end - at);
  }

  private int indexOrEnd(String wanted) {
    int index = text.indexOf(wanted, at);
    return index < 0 ? text.length() : index;
  }

  private void copy(int count) {
    out.append(text, at, at + count);
    at += count;
  }

  private static void endWord(StringBuilder word, List<String> words) {
    if (!word.isEmpty()) {
      words.add(word.toString());
      word.setLength(0);
    }
  }
}
