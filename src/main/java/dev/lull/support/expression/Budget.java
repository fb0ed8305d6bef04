package dev.lull.support.expression;

import dev.lull.support.text.InvalidInputException;

/**
 * How much work one evaluation may do, and how large a value it may make. Both grow with the input
 * that it reads, so that one pass over a large body is allowed, and a pass for each of its parts is
 * not. Steps are counted, not timed, so an event has the same fate on every node and every try.
 */
final class Budget {

  /** A step is a few nanoseconds: one character that a regular expression looks at. */
  private static final long STEPS = 500_000;

  private static final long STEPS_PER_CHARACTER = 20;

  /** Copying, comparing and skipping take this many characters in a step. */
  private static final int CHARACTERS_PER_STEP = 4;

  private static final long SIZE = 1 << 20;
  private static final long SIZE_PER_CHARACTER = 2;

  private long stepsLeft = STEPS;
  private long input;

  void allowFor(long characters) {
    input += characters;
    stepsLeft += characters * STEPS_PER_CHARACTER;
  }

  void spend(long steps) {
    stepsLeft -= steps;
    if (stepsLeft < 0) {
      throw new InvalidInputException(
          "it is over its budget of %d steps for this input; simplify its regular expressions and nested loops"
              .formatted(STEPS + input * STEPS_PER_CHARACTER));
    }
  }

  /** Pays for one pass over this many characters. */
  void scan(long characters) {
    spend(characters / CHARACTERS_PER_STEP);
  }

  /**
   * Fails if a value of this size is too large. Callers ask before they make it, where they can.
   */
  void checkSize(long size) {
    long most = SIZE + input * SIZE_PER_CHARACTER;
    if (size > most) {
      throw new InvalidInputException(
          "it is over its budget: a value would be larger than " + most + " characters");
    }
  }

  /** Pays for a text of this length, before it is made. */
  void make(long length) {
    checkSize(length);
    scan(length);
  }
}
