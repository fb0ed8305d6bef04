package dev.lull.app.admin;

import java.time.Instant;
import java.util.List;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.Repository;

/** Reads each source's latest row of {@code refused_requests}, for the status. */
interface RefusalRepository extends Repository<RefusalRepository.LastRefusal, Void> {

  record LastRefusal(String source, Instant at) {}

  @Query(
      """
      SELECT last.* FROM sources, LATERAL (
        SELECT source, at FROM refused_requests WHERE source = sources.name ORDER BY at DESC LIMIT 1
      ) AS last
      """)
  List<LastRefusal> findLastOfEachSource();
}
