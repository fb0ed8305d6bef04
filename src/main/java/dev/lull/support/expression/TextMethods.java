package dev.lull.support.expression;

import dev.lull.support.text.Pieces;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The methods of text. Those whose result can be far larger than their input pay for it first. */
record TextMethods(Call call) {

  private static final Pattern WIDTH = Pattern.compile("%[^a-zA-Z%]*");

  Object on(String text, Regex regex) {
    return switch (call.name()) {
      case "matches" -> regex.matches(text, call.budget());
      case "split" -> regex.split(text, call.wholeOr(1, 0), call.budget());
      default -> regex.replace(text, call.text(1), call.name().equals("replaceAll"), call.budget());
    };
  }

  Object on(String text) {
    return switch (call.name()) {
      case "length" -> text.length();
      case "isEmpty" -> text.isEmpty();
      case "charAt" -> String.valueOf(text.charAt(call.whole(0)));
      case "codePointAt" -> text.codePointAt(call.whole(0));
      case "startsWith" -> text.startsWith(call.text(0), call.wholeOr(1, 0));
      case "endsWith" -> text.endsWith(call.text(0));
      case "contentEquals" -> text.contentEquals(call.text(0));
      case "equalsIgnoreCase" ->
          call.arguments().get(0) != null && text.equalsIgnoreCase(call.text(0));
      case "compareTo" -> text.compareTo(call.text(0));
      case "compareToIgnoreCase" -> text.compareToIgnoreCase(call.text(0));
      case "substring", "subSequence" ->
          text.substring(call.whole(0), call.wholeOr(1, text.length()));
      case "concat" -> Arithmetic.concat(text, call.text(0), call.budget());
      case "repeat" -> {
        call.budget().make((long) text.length() * call.whole(0));
        yield text.repeat(call.whole(0));
      }
      default -> onWholeText(text);
    };
  }

  private Object onWholeText(String text) {
    call.budget().scan(text.length());
    return switch (call.name()) {
      case "isBlank" -> text.isBlank();
      case "hashCode" -> text.hashCode();
      // Java copies its whole result for each letter that grows, as ß does.
      case "toLowerCase" -> Pieces.map(text, piece -> piece.toLowerCase(Locale.ROOT));
      case "toUpperCase" -> Pieces.map(text, piece -> piece.toUpperCase(Locale.ROOT));
      case "trim" -> text.trim();
      case "strip" -> text.strip();
      case "stripLeading" -> text.stripLeading();
      case "stripTrailing" -> text.stripTrailing();
      case "contains" -> text.contains(sought(text));
      case "indexOf" -> text.indexOf(sought(text), call.wholeOr(1, 0));
      case "lastIndexOf" -> text.lastIndexOf(sought(text), call.wholeOr(1, text.length()));
      case "replace" -> replace(text, sought(text), call.text(1));
      case "lines" -> call.listOf(() -> text.lines().iterator());
      case "formatted" -> formatted(text);
      default -> throw call.notOf(text);
    };
  }

  /** Gives the text to search for, and pays for the worst case: comparing it at every position. */
  private String sought(String text) {
    String sought = call.text(0);
    call.budget().scan((long) text.length() * (sought.length() / 16));
    return sought;
  }

  private String replace(String text, String target, String replacement) {
    long size = text.length();
    for (int at = text.indexOf(target); at >= 0 && at < text.length(); ) {
      call.budget().spend(1);
      size += replacement.length() - target.length();
      at = text.indexOf(target, at + Math.max(1, target.length()));
    }
    call.budget().make(size);
    return text.replace(target, replacement);
  }

  private String formatted(String format) {
    long size = format.length();
    for (Matcher found = WIDTH.matcher(format); found.find(); ) {
      size += Values.size(call.arguments());
      for (String digits : found.group().split("\\D+", -1)) {
        size += digits.isEmpty() ? 0 : Integer.parseInt(digits);
      }
      call.budget().checkSize(size);
    }
    call.budget().spend(size);
    // JSON does not tell 5 from 5.0, but Java's %f takes only the second.
    boolean decimals = format.matches("(?s)(?!.*%[^a-zA-Z%]*+[dxXo]).*");
    return String.format(
        Locale.ROOT,
        format,
        call.arguments().stream()
            .map(value -> decimals && value instanceof Long ? Arithmetic.decimal(value) : value)
            .toArray());
  }
}
