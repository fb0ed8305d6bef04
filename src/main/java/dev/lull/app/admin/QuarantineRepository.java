package dev.lull.app.admin;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.Repository;

/**
 * The {@code quarantined_windows} table. A window's payload is not read, since it may be what
 * failed.
 */
interface QuarantineRepository extends Repository<QuarantineRepository.QuarantinedWindow, UUID> {

  record QuarantinedWindow(
      UUID id,
      String source,
      String rule,
      String key,
      @Nullable String entityId,
      String eventType,
      long count,
      Instant quarantinedAt,
      String reason) {}

  /** Lists the windows that come after this time and id, oldest first. */
  @Query(
      """
      SELECT window_id AS id, source, rule, key, entity_id, event_type, count, quarantined_at, reason
      FROM quarantined_windows WHERE (quarantined_at, window_id) > (:time, :id)
      ORDER BY quarantined_at, window_id LIMIT :limit
      """)
  List<QuarantinedWindow> findAfter(Instant time, UUID id, int limit);
}
