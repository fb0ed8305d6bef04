package dev.lull.support.text;

import java.util.ArrayList;
import java.util.List;

/**
 * Text that grows in pieces, and is copied once, when it is joined. A builder takes three times the
 * text's size while it grows, in arrays so large that a small heap may have no gap for them.
 */
public final class Pieces {
  private static final int PIECE = 8192;

  private final List<String> full = new ArrayList<>(0);
  private StringBuilder last = new StringBuilder();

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
