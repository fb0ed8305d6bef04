package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers and sizes as people write them. */
final class Numbers {

  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,10}(?:\\.\\d+)?) *(?:([kmg])i?)?b?");

  private Numbers() {}

  static int whole(String text, int min, int max) {
    String digits = text.strip().replaceAll("(?<=\\d)_(?=\\d)|\\.0+$", "");
    if (!digits.matches("\\d{1,10}")
        || Long.parseLong(digits) < min
        || Long.parseLong(digits) > max) {
      throw expected("a whole number from " + min + " to " + max, text);
    }
    return Integer.parseInt(digits);
  }

  static double positive(String text) {
    if (!text.matches("\\d{0,20}\\.?\\d{1,20}") || Double.parseDouble(text) == 0) {
      throw expected("a number above 0", text);
    }
    return Double.parseDouble(text);
  }

  /** A number of bytes, such as {@code 512KB} or {@code 25MB}, in powers of 1024. */
  static int size(String text, int max) {
    Matcher size = SIZE.matcher(text.strip());
    if (size.matches()) {
      int power =
          size.group(2) == null ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
      double bytes = Double.parseDouble(size.group(1)) * Math.pow(1024, power);
      if (bytes >= 1 && bytes <= max) {
        return (int) bytes;
      }
    }
    throw expected("a size such as 512KB or 25MB, up to " + (max >> 20) + "MB", text);
  }

  private static InvalidInputException expected(String what, String text) {
    return new InvalidInputException("expected " + what + ", not \"" + text + "\"");
  }
}
