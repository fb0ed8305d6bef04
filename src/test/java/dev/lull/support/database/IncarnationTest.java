package dev.lull.support.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class IncarnationTest {

  /** A restart looks the same as a server whose files were put back. */
  @Test
  void aRestartSkipsTheBatchIdsThatWorkersMayStillHoldAndReportsNoChange() {
    DatabaseAddress address = TestPostgres.newDatabase();
    Database.open(address).close();
    TestPostgres.query(
        address,
        """
        INSERT INTO nodes (id, configuration, seen_at, alive_until) VALUES (gen_random_uuid(), '{}', now(), now());
        UPDATE incarnation SET server_started_at = 'epoch', written_by = pg_current_xact_id()::xid
        """);

    Database.open(address).close();

    assertThat(
            TestPostgres.query(
                address,
                "SELECT nextval('pull_batches_id_seq') > 1e6 AND NOT EXISTS (SELECT FROM database_changes)"))
        .containsExactly("t");
  }
}
