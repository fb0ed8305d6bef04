package dev.lull.support.http.client;

import dev.lull.support.config.Keys;
import dev.lull.support.config.Section;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests, each on its caller's thread and within one timeout. It opens no connection and
 * loads no class of the HTTP library until the first request.
 */
public final class HttpClient implements AutoCloseable {

  /** {@code ca_file}, {@code client_cert}, {@code client_key} and {@code proxy}. */
  public static final Keys CONNECTION_KEYS = Tls.KEYS.and(Proxies.KEY);

  /** The connection keys and {@code oauth2}. */
  public static final Keys KEYS = CONNECTION_KEYS.and(OAuth2.KEY);

  /** Even a busy connection is closed at this age, so that a change in DNS is followed. */
  private static final Duration CONNECTION_LIFETIME = Duration.ofSeconds(30);

  private final Tls tls;
  private final Proxies proxies;
  private final @Nullable OAuth2 oauth2;
  private final Duration timeout;
  private @Nullable Connections connections;

  private HttpClient(Tls tls, Proxies proxies, @Nullable OAuth2 oauth2, Duration timeout) {
    this.tls = tls;
    this.proxies = proxies;
    this.oauth2 = oauth2;
    this.timeout = timeout;
  }

  /** A client with the settings of {@link #KEYS}. */
  public static HttpClient read(Section section, Duration timeout) {
    OAuth2 oauth2 = section.find(OAuth2.KEY).orElse(null);
    return new HttpClient(Tls.read(section), Proxies.read(section), oauth2, timeout);
  }

  /** A client with the settings of {@link #CONNECTION_KEYS}, for a caller that logs in itself. */
  public static HttpClient readConnection(Section section, Duration timeout) {
    return new HttpClient(Tls.read(section), Proxies.read(section), null, timeout);
  }

  /** A client with the system's trust, and the proxy that the environment's variables name. */
  public static HttpClient of(Function<String, Optional<String>> variables, Duration timeout) {
    return new HttpClient(Tls.SYSTEM, Proxies.of(variables), null, timeout);
  }

  /** Whether it adds an Authorization header of its own. */
  public boolean logsIn() {
    return oauth2 != null;
  }

  /** Returns the answer, whatever its status, with at most {@code maxBody} bytes of its body. */
  public Response send(Request request, int maxBody) throws NoResponseException {
    return send(request, maxBody, cancel -> {});
  }

  /** Sends a request, and gives {@code onCancel} an action that ends it from another thread. */
  public Response send(Request request, int maxBody, Consumer<Runnable> onCancel)
      throws NoResponseException {
    Connections open = connections();
    try (Deadline deadline = new Deadline(timeout)) {
      onCancel.accept(deadline::end);
      return oauth2 == null
          ? open.exchange(request, maxBody, deadline)
          : oauth2.send(request, maxBody, open, deadline);
    }
  }

  /** Ends the requests in progress. A later request opens connections again. */
  @Override
  public synchronized void close() {
    if (connections != null) {
      connections.close();
      connections = null;
    }
  }

  private synchronized Connections connections() {
    if (connections == null) {
      connections = new Connections(tls, proxies, CONNECTION_LIFETIME);
    }
    return connections;
  }
}
