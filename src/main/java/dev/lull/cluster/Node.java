package dev.lull.cluster;

import dev.lull.database.Database;
import dev.lull.database.Sql;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** This process among those that share the database. Its heartbeat keeps its sinks its own. */
public final class Node {

  /** With no heartbeat for this long a node is gone, and with no node there is an outage. */
  private static final Duration LIFETIME = Duration.ofSeconds(5);

  /** Short of the lifetime, so that a node gives up its sinks before another may take them. */
  private static final Duration TRUSTED_FOR = LIFETIME.minusSeconds(1);

  private final UUID id = UUID.randomUUID();
  private volatile long trustedUntil = System.nanoTime();
  private volatile boolean hasPeers;

  public UUID id() {
    return id;
  }

  /** Whether a recent heartbeat reached the database. */
  public boolean isAlive() {
    return trustedUntil - System.nanoTime() > 0;
  }

  public boolean hasPeers() {
    return hasPeers;
  }

  /** How often to look for what this node was not told of. Alone, that is only a safety net. */
  public Duration pollInterval() {
    return Duration.ofSeconds(hasPeers ? 1 : 10);
  }

  /**
   * Renews the heartbeat without taking the turn lock. That must not hide an outage, so with no
   * node alive it calls {@code recover}, which deals with the outage and has this node {@link
   * #join}.
   */
  public void beat(Database database, Consumer<Sql> recover) {
    long start = System.nanoTime();
    database.run(
        sql -> {
          List<UUID> alive =
              sql.list(
                  "SELECT id FROM nodes WHERE alive_until > clock_timestamp()",
                  row -> row.uuid("id"));
          if (alive.isEmpty()) {
            recover.accept(sql);
          }
          // The pause may have come just now, between the statements.
          if (!alive.isEmpty() && System.nanoTime() - start > TRUSTED_FOR.toNanos()) {
            return;
          }
          join(sql);
          hasPeers = alive.stream().anyMatch(other -> !other.equals(id));
        });
    trustedUntil = start + TRUSTED_FOR.toNanos();
  }

  public void join(Sql sql) {
    sql.update(
        """
        INSERT INTO nodes VALUES (?, clock_timestamp(), clock_timestamp() + ?::interval)
        ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, alive_until = excluded.alive_until
        """,
        id,
        LIFETIME.toString());
  }

  /** Frees this node's sinks at once. If it was the last node, the outage starts now. */
  public void leave(Sql sql) {
    trustedUntil = System.nanoTime();
    sql.update(
        "UPDATE nodes SET seen_at = clock_timestamp(), alive_until = clock_timestamp() WHERE id = ? AND alive_until > clock_timestamp()",
        id);
  }

  /**
   * For a node that is known to be alone, so that it need not wait for a killed one to time out.
   */
  public static void expireOthers(Sql sql) {
    sql.update("UPDATE nodes SET alive_until = seen_at");
  }
}
