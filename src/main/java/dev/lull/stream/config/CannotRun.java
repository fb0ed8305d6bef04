package dev.lull.stream.config;

/** A problem that only an operator can solve. Its message says what to do. */
public final class CannotRun extends RuntimeException {

  public CannotRun(String message) {
    super(message);
  }
}
