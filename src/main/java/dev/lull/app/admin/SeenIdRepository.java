package dev.lull.app.admin;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.Repository;

/** The {@code seen_ids} table: when a source accepted an event id. */
interface SeenIdRepository extends Repository<SeenIdRepository.SeenId, UUID> {

  record SeenId(String source, Instant seenAt) {}

  @Query(
      """
      SELECT seen_at, (SELECT name FROM sources WHERE id = source_id) AS source
      FROM seen_ids WHERE id IN (:hashes)
      """)
  List<SeenId> findByHashes(Collection<UUID> hashes);
}
