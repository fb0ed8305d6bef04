package dev.lull.app.cli;

import dev.lull.support.text.Times;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that bound a range of release times. */
final class TimeRange {

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "A time, or a duration such as 2h for so long ago.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME")
  @Nullable String until;

  @Nullable Instant since() {
    return time(since);
  }

  @Nullable Instant until() {
    return time(until);
  }

  private static @Nullable Instant time(@Nullable String text) {
    if (text == null) {
      return null;
    }
    return text.matches("[\\d.]+ *[a-z].*")
        ? Instant.now().minus(Times.duration(text))
        : Times.instant(text);
  }
}
