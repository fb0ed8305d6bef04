package dev.lull.source.fetch;

import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The result of a poll or a connection, which is stored so that every node can show it.
 *
 * @param pause the time until the next poll or try
 * @param succeeded whether the source was up to date until just now
 * @param pollsServed how many requests to poll the source has ever served
 */
record FetchResult(
    Duration pause, boolean succeeded, long pollsServed, @Nullable FetchException failure) {

  void addTo(StatementBatch batch, int fetcher) {
    FetchStatus.State state =
        failure != null
            ? FetchStatus.State.FAILING
            : pause.isZero() ? FetchStatus.State.CONNECTED : FetchStatus.State.POLLING;
    batch.update(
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
        (failure == null ? pause : failure.minimumPause()).toMillis(),
        pause.toMillis(),
        succeeded,
        failure != null,
        failure == null ? null : Text.brief(String.valueOf(failure.getMessage()), 1000),
        failure == null ? null : failure.advice(),
        fetcher);
  }
}
