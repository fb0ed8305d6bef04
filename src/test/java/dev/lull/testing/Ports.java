package dev.lull.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Free ports on loopback. Test JVMs run side by side, so each reserves a block of ports by
 * listening on the first. No other then takes a port whose server is stopped for a moment.
 */
public final class Ports {

  // Below the range that the system hands to outgoing connections, which could take a port first.
  private static final int LOWEST = 12_000;
  private static final int BLOCKS = 20;
  private static final int BLOCK_SIZE = 1_000;

  private static final ServerSocket reservation =
      IntStream.range(0, BLOCKS)
          .mapToObj(block -> listen(LOWEST + block * BLOCK_SIZE))
          .flatMap(Optional::stream)
          .findFirst()
          .orElseThrow();
  private static final AtomicInteger next = new AtomicInteger();

  private Ports() {}

  public static int free() {
    while (true) {
      int port = reservation.getLocalPort() + next.incrementAndGet() % BLOCK_SIZE;
      try (ServerSocket socket = listen(port).orElse(null)) {
        if (socket != null) {
          return port;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static Optional<ServerSocket> listen(int port) {
    try {
      return Optional.of(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
    } catch (BindException taken) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
