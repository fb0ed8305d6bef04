package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.LocalConnector;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BodyReaderTest {

  private static final int MB = 1 << 20;

  private final Duration patience = Duration.ofMinutes(1);
  private final BodyMemory memory = new BodyMemory(new MemoryBudget(MB), patience, patience);
  private final List<CompletableFuture<byte[]>> bodies = new CopyOnWriteArrayList<>();
  private final Server server = new Server();
  private final LocalConnector connector = new LocalConnector(server);

  @BeforeEach
  void start() throws Exception {
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            bodies.add(BodyReader.read(request, 10 * MB, memory.new Share(), null));
            return true;
          }
        });
    server.start();
  }

  @AfterEach
  void stop() throws Exception {
    server.stop();
  }

  @Test
  void theBeginningsOfManyLargeBodiesLeaveRoomForASmallOne() {
    for (int i = 0; i < 150; i++) {
      post(2 * MB, "x".repeat(6000));
    }
    Wait.until(() -> assertThat(bodies).hasSize(150));

    post(7000, "y".repeat(7000));

    Wait.until(() -> assertThat(bodies).hasSize(151));
    assertThat(bodies.get(150))
        .succeedsWithin(Duration.ofSeconds(10))
        .isEqualTo("y".repeat(7000).getBytes(US_ASCII));
  }

  private void post(int length, String start) {
    connector
        .connect()
        .addInput("POST / HTTP/1.1\r\nHost: x\r\nContent-Length: " + length + "\r\n\r\n" + start);
  }
}
