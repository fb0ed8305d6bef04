package dev.lull.support.text;

/** Input that cannot be used. The message names the cause in words meant for its author. */
public final class InvalidInputException extends RuntimeException {

  public InvalidInputException(String message) {
    super(Secrets.mask(message), null, false, false);
  }

  /** The same fault, with the place where it was found. */
  public InvalidInputException at(String place) {
    return new InvalidInputException(place + ": " + getMessage());
  }
}
