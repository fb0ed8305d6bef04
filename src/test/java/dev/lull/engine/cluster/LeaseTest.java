package dev.lull.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.database.StatementBatch;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LeaseTest {

  private final DatabaseAddress address = TestPostgres.newDatabase();
  private final Database database = Database.open(address);
  private final AtomicLong nanos = new AtomicLong();
  private final Node one = new Node(nanos::get);
  private final Node two = new Node();

  @AfterEach
  void stop() {
    database.close();
  }

  @Test
  void aJobMovesOnlyOnceItsHolderHasLapsedWhoCanThenCommitNothing() {
    Lease first = one.lease("job", () -> {});
    Lease second = two.lease("job", () -> {});
    beat(one, two);
    long epoch = first.epoch();
    assertThat(List.of(first.isHeld(), second.isHeld())).containsExactly(true, false);

    nanos.addAndGet(Duration.ofSeconds(4).toNanos());
    assertThat(first.isHeld()).isFalse();
    database.send(
        new StatementBatch()
            .update("UPDATE nodes SET alive_until = seen_at WHERE id = ?", one.id()));
    beat(two, one);

    assertThat(List.of(first.isHeld(), second.isHeld())).containsExactly(false, true);
    StatementBatch late = new StatementBatch().update("UPDATE gateway SET cache_epoch = 99");
    first.fence(late, epoch);
    assertThatThrownBy(() -> database.send(late))
        .isInstanceOfSatisfying(DatabaseException.class, e -> assertThat(e.isConflict()).isTrue());
    assertThat(database.<Long>transaction(sql -> sql.number("SELECT cache_epoch FROM gateway")))
        .isZero();
  }

  @Test
  void aJobThatIsGivenUpMovesAtOnce() {
    Lease first = one.lease("job", () -> {});
    Lease second = two.lease("job", () -> {});
    beat(one, two);

    first.close();
    beat(one, two);

    assertThat(second.isHeld()).isTrue();
  }

  @Test
  @Tag("slow")
  void aJobMovesOnFromAHolderThatFrozeWithItsLeaseLocked() throws SQLException {
    one.lease("job", () -> {});
    Lease second = two.lease("job", () -> {});
    beat(one, two);

    // This session has no timeout, as none applies to one that is cut off within a batch.
    try (Connection frozen =
            DriverManager.getConnection(address.jdbcUrl(), address.driverProperties());
        Statement fence = frozen.createStatement()) {
      fence.execute("BEGIN; SELECT FROM leases FOR SHARE");

      Wait.until(
          Duration.ofSeconds(20),
          () -> {
            beat(two);
            assertThat(second.isHeld()).isTrue();
          });
    }
  }

  private void beat(Node... nodes) {
    for (Node node : nodes) {
      new Heartbeat(database, node, (gap, sql) -> {}).runOnce();
    }
  }
}
