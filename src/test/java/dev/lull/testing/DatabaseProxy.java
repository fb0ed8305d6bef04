package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.DatabaseAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between gateways and their database, and breaks their connections on request. */
public final class DatabaseProxy implements AutoCloseable {

  private static final int PROBE_BYTES = 64;

  private volatile DatabaseAddress target;
  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("proxy"));
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger commitsToCut = new AtomicInteger();
  private final AtomicInteger trips = new AtomicInteger();
  private final AtomicBoolean answered = new AtomicBoolean(true);
  private volatile String wantedTag = "";
  private volatile CountDownLatch thawed = new CountDownLatch(0);

  public DatabaseProxy(DatabaseAddress target) throws IOException {
    this.target = target;
    threads.execute(this::accept);
  }

  public DatabaseAddress address() {
    return new DatabaseAddress(
        target.location().replaceFirst("[^/]*", "127.0.0.1:" + listener.getLocalPort()),
        target.user(),
        target.password());
  }

  /** The next commits happen, but their connections break before the gateway hears of it. */
  public void cutCommits(int count) {
    cutCommits(count, "");
  }

  /** Only those whose answer has this command tag too. A trip that only reads also commits. */
  public void cutCommits(int count, String tag) {
    wantedTag = tag;
    commitsToCut.set(count);
  }

  /** How often work that is alone on the database waits for it, but for the pool's empty probes. */
  public int roundTripsOf(Runnable work) {
    int before = trips.get();
    work.run();
    return trips.get() - before;
  }

  /** Sends new connections to another server, as a load balancer does after a failover. */
  public void redirect(DatabaseAddress next) {
    target = next;
  }

  public void cutAll() {
    sockets.forEach(this::close);
  }

  /** Nothing gets through, and nothing is refused either, as when a cable is pulled. */
  public void freeze() {
    thawed = new CountDownLatch(1);
  }

  public void thaw() {
    thawed.countDown();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    thaw();
    cutAll();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        threads.execute(() -> connect(client, URI.create("tcp://" + target.location())));
      } catch (IOException closed) {
        return;
      }
    }
  }

  private void connect(Socket client, URI address) {
    try {
      Socket server = new Socket(InetAddress.getByName(address.getHost()), address.getPort());
      sockets.addAll(List.of(client, server));
      threads.execute(() -> pump(client, server, false));
      pump(server, client, true);
    } catch (IOException serverIsDown) {
      close(client);
    }
  }

  private void pump(Socket from, Socket to, boolean fromServer) {
    byte[] buffer = new byte[65536];
    try {
      to.setTcpNoDelay(true);
      for (int count = from.getInputStream().read(buffer);
          count > 0;
          count = from.getInputStream().read(buffer)) {
        thawed.await();
        if (answered.getAndSet(fromServer) && !fromServer && count > PROBE_BYTES) {
          trips.incrementAndGet();
        }
        int tail = Math.min(count, 20);
        boolean commit =
            fromServer
                && new String(buffer, count - tail, tail, UTF_8).contains("COMMIT")
                && new String(buffer, 0, count, UTF_8).contains(wantedTag);
        if (commit && commitsToCut.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
          break;
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException | InterruptedException broken) {
      // Both ends are closed below.
    }
    close(from);
    close(to);
  }

  private void close(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
