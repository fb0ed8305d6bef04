package dev.lull.support.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Text that grows in pieces, and is copied once, when it is joined. A builder takes three times the
 * text's size while it grows, in arrays so large that a small heap may have no gap for them.
 */
public final class Pieces {
  private static final int PIECE = 8192;
  private static final int SLICE = 256;

  private final List<String> full = new ArrayList<>(0);
  private StringBuilder last = new StringBuilder();

  /** Applies a change to a text slice by slice, which never parts a surrogate pair. */
  public static String map(String text, UnaryOperator<String> change) {
    if (text.length() <= SLICE) {
      return change.apply(text);
    }
    Pieces out = new Pieces();
    for (int start = 0, end; start < text.length(); start = end) {
      end = Math.min(text.length(), start + SLICE);
      end += end < text.length() && Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
      out.add(change.apply(text.substring(start, end)));
    }
    return out.toString();
  }

  public Pieces add(String text) {
    return add(text, 0, text.length());
  }

  public Pieces add(String text, int start, int end) {
    for (int at = start; at < end; at += PIECE) {
      last.append(text.substring(at, Math.min(end, at + PIECE)));
      if (last.length() >= PIECE) {
        endPiece();
      }
    }
    return this;
  }

  public Pieces add(Pieces more) {
    if (!more.full.isEmpty()) {
      endPiece();
      full.addAll(more.full);
    }
    return add(more.last.toString());
  }

  /** The pieces themselves, none of which is empty. */
  public List<String> list() {
    endPiece();
    return full;
  }

  @Override
  public String toString() {
    return full.isEmpty() ? last.toString() : String.join("", list());
  }

  private void endPiece() {
    if (!last.isEmpty()) {
      full.add(last.toString());
      last = new StringBuilder();
    }
  }
}
