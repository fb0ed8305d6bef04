package dev.lull.rules.time;

import dev.lull.rules.event.Event;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.Optional;

/** Reads a {@code window} setting that takes its length from each event. */
public final class WindowLength {

  private static final Duration LONGEST_FROM_EVENT = Duration.ofDays(366);

  private WindowLength() {}

  /** The setting's template, or nothing if it is a fixed duration. */
  public static Optional<Template> template(Setting window) {
    return Optional.of(Templates.text(window, Vocabulary.of(Event.FIELDS)))
        .filter(template -> !template.isConstant());
  }

  public static Duration of(Template template, Event event) {
    try {
      Duration window = Times.duration(template.text(event));
      if (window.compareTo(LONGEST_FROM_EVENT) > 0) {
        throw new InvalidInputException(Times.format(window) + " is more than a year");
      }
      return window;
    } catch (InvalidInputException e) {
      throw e.at("window");
    }
  }
}
