package dev.lull.support.http.client;

import dev.lull.support.concurrent.Spool;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.impl.DefaultClientConnectionReuseStrategy;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** The connections of one client. They follow no redirects, and keep no cookies. */
final class Connections {

  private static final int PIECE = 64 << 10;

  /** A connection that has been idle for this long is closed by the next sweep. */
  private static final Duration MAX_IDLE = Duration.ofSeconds(2);

  /** Clients without certificates of their own share this, since it holds the system's roots. */
  private static final SingletonSupplier<TlsSocketStrategy> SYSTEM_TLS = strategy(Tls.SYSTEM);

  private final Proxies proxies;
  private final Duration lifetime;
  private final Duration maxIdle;
  private final SingletonSupplier<TlsSocketStrategy> tls;

  /** There is one pool for each scheme and authority. */
  private final Map<String, Pool> pools = new ConcurrentHashMap<>();

  private final Set<PooledConnection> open = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean sweepIsDue = new AtomicBoolean();
  private volatile boolean closed;

  /** The idle connections along one route, with the most recently used first. */
  private record Pool(ConnectionRoute route, Deque<PooledConnection> idle) {}

  Connections(Tls trust, Proxies proxies, Duration lifetime) {
    this.proxies = proxies;
    this.lifetime = lifetime;
    this.maxIdle = Times.shorter(lifetime, MAX_IDLE);
    this.tls = trust.equals(Tls.SYSTEM) ? SYSTEM_TLS : strategy(trust);
  }

  /**
   * Sends a request. A server may have closed an idle connection, or close it just as the request
   * starts. That is no fault of the request, which is then sent once more on a new connection.
   */
  Response exchange(Request request, int maxBody, Deadline deadline) throws NoResponseException {
    Pool pool = pool(request.url());
    PooledConnection kept = take(pool);
    Exchange first = new Exchange(pool, kept, deadline);
    try {
      return first.run(request, maxBody);
    } catch (NoResponseException e) {
      if (kept == null || first.answered || deadline.hasEnded()) {
        throw e;
      }
      return new Exchange(pool, null, deadline).run(request, maxBody);
    }
  }

  void close() {
    closed = true;
    open.forEach(PooledConnection::abort);
  }

  private Pool pool(URI url) throws NoResponseException {
    try {
      return pools.computeIfAbsent(
          url.getScheme() + "://" + url.getRawAuthority(),
          first -> {
            Origin target = Origin.of(url);
            ConnectionRoute route =
                new ConnectionRoute(target, proxies.forTarget(target).orElse(null));
            return new Pool(route, new ConcurrentLinkedDeque<>());
          });
    } catch (InvalidInputException e) {
      throw new NoResponseException(String.valueOf(e.getMessage()), false);
    }
  }

  private @Nullable PooledConnection take(Pool pool) {
    PooledConnection next = pool.idle.poll();
    while (next != null && !next.isUsable(lifetime)) {
      discard(next);
      next = pool.idle.poll();
    }
    return next;
  }

  private void scheduleSweep() {
    if (!sweepIsDue.get() && sweepIsDue.compareAndSet(false, true)) {
      var unused =
          Deadline.TIMER.schedule(this::closeIdle, maxIdle.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  private void closeIdle() {
    sweepIsDue.set(false);
    for (Pool pool : pools.values()) {
      for (PooledConnection connection : List.copyOf(pool.idle)) {
        if (connection.isIdleFor(maxIdle) && pool.idle.remove(connection)) {
          discard(connection);
        }
      }
      if (!pool.idle.isEmpty()) {
        scheduleSweep();
      }
    }
  }

  private void discard(PooledConnection connection) {
    connection.close();
    open.remove(connection);
  }

  /** One try of a request, and how far it got. */
  private final class Exchange {

    private final Pool pool;
    private final PooledConnection connection;
    private final Deadline deadline;
    private boolean connected;
    private boolean answered;

    Exchange(Pool pool, @Nullable PooledConnection kept, Deadline deadline) {
      this.pool = pool;
      this.connection = kept == null ? new PooledConnection(pool.route) : kept;
      this.connected = kept != null;
      this.deadline = deadline;
    }

    Response run(Request request, int maxBody) throws NoResponseException {
      boolean whole = false;
      boolean reusable = false;
      deadline.guard(connection::abort);
      try {
        if (!connected) {
          connect();
        }
        ClassicHttpRequest message = pool.route.message(request);
        ClassicHttpResponse response = connection.send(message);
        answered = true;
        byte[] body;
        try {
          body = read(response.getEntity(), maxBody + 1, request.beforeLoad());
        } catch (IOException e) {
          if (response.getCode() < 300) {
            throw e;
          }
          // The status of a refusal says enough, even if its body breaks off.
          return new Response(response.getCode(), response.getHeaders(), new byte[0], true);
        }
        whole = body.length <= maxBody;
        reusable =
            whole
                && !connection.wasCutOff()
                && DefaultClientConnectionReuseStrategy.INSTANCE.keepAlive(
                    message, response, HttpCoreContext.create());
        return new Response(
            response.getCode(),
            response.getHeaders(),
            whole ? body : Arrays.copyOf(body, maxBody),
            !whole);
      } catch (IOException | HttpException e) {
        boolean sent = connected && !connection.wasRefused(e);
        throw new NoResponseException(explain(e, sent), sent);
      } finally {
        if (!whole) {
          connection.abort();
        }
        // Another request may take the connection next, so this deadline must not abort it.
        deadline.guard(() -> {});
        if (reusable && !deadline.hasEnded()) {
          pool.idle.push(connection);
          scheduleSweep();
        } else {
          discard(connection);
        }
      }
    }

    private void connect() throws IOException, HttpException {
      open.add(connection);
      if (closed) {
        connection.abort();
      }
      connection.open(tls::obtain);
      connected = true;
    }

    private String explain(Exception failure, boolean sent) {
      if (deadline.hasEnded()) {
        return (sent ? "no complete answer " : "no connection to " + pool.route + " ")
            + deadline.within();
      }
      String cause = Text.brief(String.valueOf(failure.getMessage()), 300);
      if (failure instanceof UnknownHostException) {
        cause = "the host's name is not known";
      } else if (failure instanceof SSLException && cause.contains("unable to find valid")) {
        cause = "its certificate is not trusted; for a private authority, set ca_file";
      }
      return (sent ? "no complete answer from " : "cannot connect to ") + pool.route + ": " + cause;
    }
  }

  private static SingletonSupplier<TlsSocketStrategy> strategy(Tls trust) {
    return SingletonSupplier.of(() -> new DefaultClientTlsStrategy(trust.context()));
  }

  /**
   * Reads up to {@code most} bytes. If there are fewer, the connection is left at the answer's end.
   */
  private static byte[] read(@Nullable HttpEntity entity, int most, LongConsumer beforeLoad)
      throws IOException {
    if (entity == null || entity.getContentLength() == 0) {
      return new byte[0];
    }
    InputStream content = entity.getContent();
    boolean zipped = "gzip".equalsIgnoreCase(entity.getContentEncoding());
    InputStream in = zipped ? new GZIPInputStream(content) : content;
    try (Spool body = new Spool()) {
      for (boolean more = true; more; ) {
        byte[] piece = in.readNBytes(Math.min(PIECE, most - body.length()));
        body.write(ByteBuffer.wrap(piece));
        more = piece.length == PIECE;
      }
      if (body.length() < most) {
        in.close();
      }
      beforeLoad.accept(body.length());
      return body.toBytes();
    }
  }
}
