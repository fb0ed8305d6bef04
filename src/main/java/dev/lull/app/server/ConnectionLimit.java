package dev.lull.app.server;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the open connections. One that is past the limit gets a 503 that says so and is closed,
 * where Jetty's own limit would leave its client waiting with no word.
 */
final class ConnectionLimit extends Handler.Wrapper {

  private static final Logger log = LoggerFactory.getLogger(ConnectionLimit.class);

  /**
   * How many connections may wait for their 503. Beyond that, none is accepted until one closes.
   */
  private static final int MAX_SURPLUS = 500;

  private static final Duration SURPLUS_IDLE_TIMEOUT = Duration.ofSeconds(2);

  private final int limit;
  private final AtomicInteger admitted = new AtomicInteger();
  private final Set<Connection> surplus = ConcurrentHashMap.newKeySet();
  private final Throttle logging = new Throttle(Duration.ofMinutes(1));

  ConnectionLimit(int limit, Handler next) {
    super(next);
    this.limit = limit;
  }

  void watch(ServerConnector connector) {
    connector.addEventListener(new Counter());
    connector.addBean(new NetworkConnectionLimit(limit + MAX_SURPLUS, connector));
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    if (!surplus.contains(request.getConnectionMetaData().getConnection())) {
      return super.handle(request, response, callback);
    }
    Problem refusal =
        new Problem(
            503, "the gateway has its limit of " + limit + " connections open; try again shortly");
    new Exchange(request, response, callback).reply(refusal.toReply().with("Connection", "close"));
    return true;
  }

  /** Under TLS, Jetty has two connections for each socket, and only the inner one is counted. */
  private static boolean isHttp(Connection connection) {
    return !(connection instanceof SslConnection);
  }

  private final class Counter implements Connection.Listener {
    @Override
    public void onOpened(Connection connection) {
      if (isHttp(connection)
          && admitted.getAndUpdate(count -> Math.min(count + 1, limit)) == limit) {
        surplus.add(connection);
        connection.getEndPoint().setIdleTimeout(SURPLUS_IDLE_TIMEOUT.toMillis());
        if (logging.allows()) {
          log.warn("Turning new connections away, because {} are open", limit);
        }
      }
    }

    @Override
    public void onClosed(Connection connection) {
      if (isHttp(connection) && !surplus.remove(connection)) {
        admitted.decrementAndGet();
      }
    }
  }
}
