package dev.lull.support.text;

/**
 * Text that reports each character that is looked at. A regular expression cannot be stopped in any
 * other way, so {@code onRead} throws once it has done enough backtracking.
 */
public record MeteredText(String text, Runnable onRead) implements CharSequence {

  @Override
  public char charAt(int index) {
    onRead.run();
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.substring(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
