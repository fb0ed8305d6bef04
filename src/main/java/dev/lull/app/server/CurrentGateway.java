package dev.lull.app.server;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.http.Problem;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the running {@link Gateway}, and replaces it whole when the database has been restarted,
 * restored or failed over.
 *
 * <p>A gateway remembers much about the database: open windows, seen ids, the rules in force, the
 * ids of sources, sinks and policies, the head and the newest events of the log, the sinks'
 * cursors, filters and queues, the fetchers' positions, its leases, the clock, and how far
 * retention has come. None of these is ever asked to forget. The database refuses every transaction
 * of the old gateway, and the new one starts with nothing but the configuration.
 */
final class CurrentGateway implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(CurrentGateway.class);
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);

  private final Loop watching = new Loop("watching the database", this::watchOnce);
  private final Runnable onReplaced;
  private volatile Gateway gateway;
  private boolean closed;

  /**
   * @param onReplaced runs when a new gateway has taken over, before the old one is closed
   */
  CurrentGateway(Gateway first, Runnable onReplaced) {
    this.gateway = first;
    this.onReplaced = onReplaced;
    watching.start();
  }

  Gateway get() {
    return gateway;
  }

  synchronized void configure(Config next) {
    if (closed) {
      throw new Problem(503, "the gateway is stopping");
    }
    gateway.configure(next);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    watching.close();
    gateway.close();
  }

  private Duration watchOnce() {
    Gateway old = gateway;
    if (isOutdated(old) && replace()) {
      try (old) {
        onReplaced.run();
      }
      log.info("The database has restarted or changed, so this node has read it afresh");
    }
    return CHECK_INTERVAL;
  }

  private static boolean isOutdated(Gateway gateway) {
    try {
      return gateway.database.hasChanged();
    } catch (DatabaseException away) {
      // The heartbeat reports an outage.
      return false;
    }
  }

  /** Until the new gateway is ready, the old one answers as it does in any outage. */
  private synchronized boolean replace() {
    if (!closed) {
      gateway = gateway.successor();
    }
    return !closed;
  }
}
