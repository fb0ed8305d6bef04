package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.CharCodingConfig;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * One connection along a route. Its socket never has a timeout, which would make three system calls
 * of each read. A {@link Deadline} closes it instead.
 */
final class PooledConnection {

  /** After this long without a connection, the host's next address is tried. */
  private static final Duration LONGEST_CONNECT = Duration.ofSeconds(10);

  private static final Duration LONG_IDLE = Duration.ofSeconds(1);
  private static final ManagedHttpClientConnectionFactory PROTOCOL =
      ManagedHttpClientConnectionFactory.builder()
          .http1Config(
              Http1Config.custom().setMaxLineLength(64 << 10).setMaxHeaderCount(200).build())
          .charCodingConfig(
              CharCodingConfig.custom()
                  .setCharset(UTF_8)
                  .setMalformedInputAction(CodingErrorAction.REPLACE)
                  .build())
          .build();

  private final ConnectionRoute route;
  private long openedAt;
  private volatile long usedAt;
  private boolean hasCarriedRequest;
  private EarlyAnswerSocket socket = new EarlyAnswerSocket();
  private volatile boolean aborted;
  private @Nullable HttpClientConnection http;

  /** The proxy itself refused the request, which therefore never reached the server. */
  private static final class ProxyRefusal extends IOException {
    ProxyRefusal(int status) {
      super("the proxy answered HTTP " + status);
    }
  }

  PooledConnection(ConnectionRoute route) {
    this.route = route;
  }

  void open(Supplier<TlsSocketStrategy> tls) throws IOException, HttpException {
    Origin hop = route.firstHop();
    connect(hop);
    Socket top = hop.isSecure() ? secure(socket, hop, tls) : socket;
    if (route.isTunnelled()) {
      HttpClientConnection toProxy = PROTOCOL.createConnection(top);
      ClassicHttpRequest request = route.tunnelRequest();
      write(request, toProxy);
      int status = readHead(request, toProxy).getCode();
      if (status / 100 != 2) {
        throw new ProxyRefusal(status);
      }
      top = secure(top, route.target(), tls);
    }
    http = PROTOCOL.createConnection(top);
    openedAt = System.nanoTime();
  }

  /** Sends a request, and returns once the answer's status and headers have come. */
  ClassicHttpResponse send(ClassicHttpRequest message) throws IOException, HttpException {
    write(message, requireNonNull(http));
    hasCarriedRequest |= !socket.hasWriteFailed();
    ClassicHttpResponse response = readHead(message, http);
    if (route.isForwarded() && response.getCode() == 407) {
      throw new ProxyRefusal(407);
    }
    usedAt = System.nanoTime();
    return response;
  }

  /** Whether the server answered before it had taken the whole request. */
  boolean wasCutOff() {
    return socket.hasWriteFailed();
  }

  boolean isIdleFor(Duration time) {
    return System.nanoTime() - usedAt >= time.toNanos();
  }

  /**
   * Whether it can carry another request. Data that came while it was idle, such as a 408, means
   * that the server is closing it.
   */
  boolean isUsable(Duration lifetime) {
    try {
      return System.nanoTime() - openedAt < lifetime.toNanos()
          && (!isIdleFor(LONG_IDLE) || socket.getInputStream().available() == 0);
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Whether a failure to send says that the server would not have this connection. With TLS 1.3 a
   * refused client certificate shows only after the handshake: as an alert in place of the answer,
   * or as a reset while the first request is being written.
   */
  boolean wasRefused(Exception failure) {
    return failure instanceof ProxyRefusal
        || failure instanceof SSLHandshakeException
        || (route.target().isSecure() && !hasCarriedRequest && !aborted);
  }

  /** Closes a connection that is between requests. */
  void close() {
    // Before TLS 1.3, closing would otherwise wait without limit for the server to do the same.
    Closer.closeQuietly(socket::shutdownInput);
    Closer.closeQuietly(http);
    Closer.closeQuietly(socket);
  }

  /** Closes the connection at once, from any thread, and drops the data that is still unsent. */
  synchronized void abort() {
    aborted = true;
    try (Socket last = socket) {
      last.setSoLinger(true, 0);
    } catch (IOException e) {
      // It was closed already.
    }
  }

  private void connect(Origin hop) throws IOException {
    IOException failure = null;
    for (InetAddress address : InetAddress.getAllByName(hop.bareHost())) {
      Socket next = newSocket();
      Deadline patience = new Deadline(LONGEST_CONNECT);
      try (patience) {
        patience.guard(() -> Closer.closeQuietly(next));
        next.setTcpNoDelay(true);
        next.connect(new InetSocketAddress(address, hop.port()));
        return;
      } catch (IOException e) {
        failure =
            patience.hasEnded() ? new SocketTimeoutException("no answer " + patience.within()) : e;
      }
    }
    throw requireNonNull(failure);
  }

  private synchronized Socket newSocket() throws IOException {
    socket.close();
    if (!aborted) {
      socket = new EarlyAnswerSocket();
    }
    return socket;
  }

  private static Socket secure(Socket plain, Origin peer, Supplier<TlsSocketStrategy> tls)
      throws IOException {
    return tls.get().upgrade(plain, peer.bareHost(), peer.port(), null, HttpClientContext.create());
  }

  private static void write(ClassicHttpRequest message, HttpClientConnection to)
      throws IOException, HttpException {
    to.sendRequestHeader(message);
    if (message.getEntity() != null) {
      to.sendRequestEntity(message);
    }
    to.flush();
  }

  /** Skips interim answers, such as 100 Continue. */
  private static ClassicHttpResponse readHead(ClassicHttpRequest message, HttpClientConnection from)
      throws IOException, HttpException {
    ClassicHttpResponse response = from.receiveResponseHeader();
    while (response.getCode() < 200) {
      response = from.receiveResponseHeader();
    }
    if (MessageSupport.canResponseHaveBody(message.getMethod(), response)) {
      from.receiveResponseEntity(response);
    }
    return response;
  }
}
