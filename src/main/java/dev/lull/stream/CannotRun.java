package dev.lull.stream;

/** Why the stream must wait for an operator, in words that say what to do. */
final class CannotRun extends RuntimeException {

  CannotRun(String message) {
    super(message);
  }
}
