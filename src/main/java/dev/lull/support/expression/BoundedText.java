package dev.lull.support.expression;

import dev.lull.support.json.JsonWriter;
import dev.lull.support.text.Pieces;
import java.util.List;
import java.util.function.UnaryOperator;

/** Text that an evaluation puts together, which is refused as soon as it outgrows its memory. */
public final class BoundedText implements JsonWriter.Output {

  /** Text up to this length is only counted once it is whole. */
  private static final int SHORT = 8192;

  private static final int SLICE = 256;

  private final Pieces pieces = new Pieces();
  private long length;

  BoundedText() {}

  public static String join(List<String> parts) {
    BoundedText joined = new BoundedText();
    parts.forEach(joined::add);
    return joined.toString();
  }

  /** Changes text a slice at a time, so that a result many times as long is stopped early. */
  static String changed(String text, UnaryOperator<String> change) {
    if (text.length() <= SLICE) {
      return change.apply(text);
    }
    BoundedText out = new BoundedText();
    for (int start = 0, end; start < text.length(); start = end) {
      end = Math.min(text.length(), start + SLICE);
      end += end < text.length() && Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
      out.add(change.apply(text.substring(start, end)));
    }
    return out.toString();
  }

  @Override
  public void add(String text, int start, int end) {
    length += end - start;
    if (length > SHORT) {
      // For the pieces, and for the text that they will be joined into.
      Memory.require(2 * length);
    }
    pieces.add(text, start, end);
  }

  long length() {
    return length;
  }

  @Override
  public String toString() {
    if (length > SHORT) {
      long ofPieces = pieces.list().stream().mapToLong(Memory::bytes).sum();
      Memory.require(ofPieces + (ofPieces > length ? 2 * length : length));
    }
    return pieces.toString();
  }
}
