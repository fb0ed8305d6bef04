package dev.lull.source.google;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Reads the members of Google's answers, which leave out whatever is false or empty. */
public final class ResponseFields {

  private ResponseFields() {}

  public static boolean isTrue(Json value) {
    return value.asText().equals("true");
  }

  public static List<String> texts(Json list) {
    return list.elements().map(Json::asText).toList();
  }

  /** Reads a time. An unreadable one gives an empty result, so that it blocks no later item. */
  public static Optional<Instant> time(Json value) {
    try {
      return value.isNull() ? Optional.empty() : Optional.of(Times.instant(value.asText()));
    } catch (InvalidInputException e) {
      return Optional.empty();
    }
  }

  public static boolean isAfter(Json time, Instant instant) {
    return time(time).filter(instant::isBefore).isPresent();
  }

  /** Compares counters, which Google writes as text since they are unsigned and 64 bits long. */
  public static boolean isLess(String counter, String other) {
    return counter.length() == other.length()
        ? counter.compareTo(other) < 0
        : counter.length() < other.length();
  }

  /** A short hash of a value, for comparing it without storing it. */
  public static String digest(Object value) {
    return Text.fingerprint(value.toString()).toString();
  }
}
