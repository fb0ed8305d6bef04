package dev.lull.support.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a misspelt name was meant to be. */
public final class Spelling {

  private Spelling() {}

  /** The end of a sentence that offers the nearest valid spelling, or else all of them. */
  public static String suggest(String wrong, Collection<String> valid) {
    return nearest(wrong, valid)
        .or(() -> byWords(wrong, valid))
        .map(name -> "; did you mean \"" + name + "\"?")
        .orElse(valid.isEmpty() ? "" : "; expected one of: " + String.join(", ", valid));
  }

  /** Empty if no valid spelling is near enough to have been meant. */
  static Optional<String> nearest(String wrong, Collection<String> valid) {
    return valid.stream()
        .min(Comparator.comparingInt(name -> distance(wrong, name)))
        .filter(name -> isNear(wrong, name));
  }

  /** The only valid name that is the wrong one with more words, if there is one. */
  private static Optional<String> byWords(String wrong, Collection<String> valid) {
    List<String> found =
        valid.stream().filter(name -> ("_" + name + "_").contains("_" + wrong + "_")).toList();
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  public static boolean isNear(String wrong, String name) {
    return distance(wrong, name) <= Math.max(2, name.length() / 3);
  }

  /** The edit distance, ignoring the case of the wrong name. */
  private static int distance(String wrong, String name) {
    int[] row = IntStream.rangeClosed(0, name.length()).toArray();
    for (char letter : wrong.toLowerCase(Locale.ROOT).toCharArray()) {
      int diagonal = row[0]++;
      for (int j = 1; j <= name.length(); j++) {
        int replace = diagonal + (letter == name.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[name.length()];
  }
}
