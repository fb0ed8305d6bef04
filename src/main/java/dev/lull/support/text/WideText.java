package dev.lull.support.text;

import java.util.function.BooleanSupplier;

/**
 * Limits a text that is taken out of a body whole. With even one character beyond Latin-1, Java
 * takes two bytes for each, and the copies would outgrow the memory that their request was given.
 */
public final class WideText {

  /** The most characters that such a text may have in this heap. */
  public static final long MAX_LENGTH = Runtime.getRuntime().maxMemory() / 32;

  private WideText() {}

  /** Refuses a long text that goes beyond Latin-1. {@code isWide} is asked only if it is long. */
  public static void check(String what, long length, BooleanSupplier isWide) {
    if (length > MAX_LENGTH && isWide.getAsBoolean()) {
      throw new InvalidInputException(
          "%s has characters beyond Latin-1 and is longer than %d, the most for this heap (-Xmx)"
              .formatted(what, MAX_LENGTH));
    }
  }
}
