package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server on loopback that a test runs byte by byte, to do what no HTTP library would. */
final class RawServer implements AutoCloseable {

  static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";

  /** The request line and headers of each request so far. */
  final List<String> heads = new CopyOnWriteArrayList<>();

  final List<Socket> connections = new CopyOnWriteArrayList<>();

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  interface Conversation {
    void hold(RawServer server, Socket socket) throws IOException;
  }

  private interface Work {
    void run() throws IOException;
  }

  RawServer(Conversation conversation) throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            connections.add(socket);
            inBackground(
                () -> {
                  try (socket) {
                    conversation.hold(this, socket);
                  }
                });
          }
        });
  }

  /** A proxy that wants a login, and leads every request to one port of loopback. */
  static RawServer proxyTo(int port, String authorization) throws IOException {
    return new RawServer(
        (server, client) -> {
          String head = server.readHead(client);
          if (!head.contains("Proxy-Authorization: " + authorization)) {
            write(
                client,
                "HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n");
            return;
          }
          try (Socket target = new Socket(InetAddress.getLoopbackAddress(), port)) {
            boolean tunnel = head.startsWith("CONNECT");
            write(tunnel ? client : target, tunnel ? "HTTP/1.1 200 OK\r\n\r\n" : head);
            server.inBackground(() -> target.getInputStream().transferTo(client.getOutputStream()));
            client.getInputStream().transferTo(target.getOutputStream());
          }
        });
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  String readHead(Socket socket) throws IOException {
    InputStream in = socket.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("closed");
      }
      head.append((char) next);
    }
    heads.add(head.toString());
    return head.toString();
  }

  static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : connections) {
      socket.close();
    }
    threads.shutdownNow();
  }

  private void inBackground(Work work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (IOException closed) {
            // One side has hung up, which is how every conversation here ends.
          }
        });
  }
}
