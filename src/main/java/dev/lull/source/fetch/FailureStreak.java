package dev.lull.source.fetch;

import dev.lull.support.concurrent.Backoff;
import dev.lull.support.database.DatabaseException;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a source's failures in a row, for its backoff, and logs each new one once. */
final class FailureStreak {

  private static final Logger log = LoggerFactory.getLogger(FailureStreak.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  private final String source;
  private int count;
  private @Nullable String lastError;

  FailureStreak(String source) {
    this.source = source;
  }

  /** Counts a failure, and returns it in words for the operator. */
  FetchException add(Throwable thrown) {
    FetchException failure = explain(thrown);
    count++;
    if (!failure.withoutQuotation().equals(lastError)) {
      lastError = failure.withoutQuotation();
      log.warn("Source {} is failing: {}; {}", source, lastError, failure.advice());
    }
    return failure;
  }

  /** The backoff, or a little more than the failure's own minimum if that is longer. */
  Duration pauseAfter(FetchException failure) {
    Duration backoff = BACKOFF.after(count);
    return backoff.compareTo(failure.minimumPause()) > 0
        ? backoff
        : failure.minimumPause().plus(BACKOFF.after(1));
  }

  void resetBackoff() {
    count = 0;
  }

  void logRecovery() {
    if (lastError != null) {
      log.info("Source {} works again", source);
      lastError = null;
    }
  }

  private FetchException explain(Throwable thrown) {
    if (thrown instanceof FetchException known) {
      return known;
    }
    if (Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .anyMatch(DatabaseException.class::isInstance)) {
      return new FetchException(
          "what it fetched could not be stored: " + FetchException.reason(thrown),
          "Lull starts again from what is stored; if this lasts, check the database");
    }
    // The status leaves out an unknown exception's message, which may quote an event.
    String why = "it failed unexpectedly, with " + thrown.getClass().getSimpleName();
    if (!why.equals(lastError)) {
      log.error("Source {} failed", source, thrown);
    }
    return new FetchException(why, "Lull tries again by itself; the log has the details");
  }
}
