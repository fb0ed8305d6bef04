package dev.lull.source.fetch;

import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a poll, a connection or a try went, as it is stored for all nodes.
 *
 * @param pause until the next poll or try
 * @param succeeded whether the source had all that there was until just now
 * @param pollsServed how many requests to poll this has answered, ever
 */
record FetchResult(
    Duration pause, boolean succeeded, long pollsServed, @Nullable FetchException failure) {

  void addTo(StatementBatch trip, int fetcher) {
    FetchStatus.State state =
        failure != null
            ? FetchStatus.State.FAILING
            : pause.isZero() ? FetchStatus.State.CONNECTED : FetchStatus.State.POLLING;
    trip.update(
        """
        UPDATE fetchers SET state = ?, polls_served = ?, pause_millis = ?,
          next_at = clock_timestamp() + nullif(?::bigint, 0) * interval '1 millisecond',
          last_success_at = CASE WHEN ? THEN clock_timestamp() ELSE last_success_at END,
          failing_since = CASE WHEN ? THEN coalesce(failing_since, clock_timestamp()) END,
          error = ?::text, advice = ?::text
        WHERE id = ?
        """,
        Text.word(state),
        pollsServed,
        (failure == null ? pause : failure.stayAway()).toMillis(),
        pause.toMillis(),
        succeeded,
        failure != null,
        failure == null ? null : Text.brief(String.valueOf(failure.getMessage()), 1000),
        failure == null ? null : failure.advice(),
        fetcher);
  }
}
