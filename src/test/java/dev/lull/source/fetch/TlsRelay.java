package dev.lull.source.fetch;

import dev.lull.support.concurrent.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.function.Executable;

/** Puts TLS in front of a server on loopback. */
public final class TlsRelay implements AutoCloseable {

  private final ServerSocket server;

  public TlsRelay(SSLContext context, String plainUrl) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    server = context.getServerSocketFactory().createServerSocket(0, 10, loopback);
    inBackground(
        () -> {
          while (!server.isClosed()) {
            Socket client = server.accept();
            Socket target = new Socket(loopback, URI.create(plainUrl).getPort());
            inBackground(() -> copy(client, target));
            inBackground(() -> copy(target, client));
          }
        });
  }

  public String address() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    server.close();
  }

  private static void copy(Socket from, Socket to) throws IOException {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    }
  }

  private static void inBackground(Executable work) {
    Runnable untilClosed =
        () -> {
          try {
            work.execute();
          } catch (Throwable closed) {
            // One side has hung up, which ends this direction.
          }
        };
    Threads.named("relay").newThread(untilClosed).start();
  }
}
