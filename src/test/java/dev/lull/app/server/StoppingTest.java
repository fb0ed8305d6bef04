package dev.lull.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A gateway that stops answers every request that it stores. */
class StoppingTest {

  @Test
  void aRequestUnderWayIsAnsweredAndALaterOneIsTurnedAway() throws IOException {
    TestGateway gateway = TestGateway.start("sources: {s: {type: http}}");
    String event = Client.event("k", 1);
    String head =
        "POST /ingest/s HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + event.length() + "\r\n";
    try (gateway;
        Socket early = new Socket(InetAddress.getLoopbackAddress(), gateway.port());
        Socket late = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
      assertThat(exchange(late, head + "\r\n" + event)).contains("202");
      assertThat(exchange(early, head + "Expect: 100-continue\r\n\r\n")).contains("100");

      CompletableFuture<Void> stopping = CompletableFuture.runAsync(gateway::close);
      Wait.until(() -> assertThat(isServing(gateway.port())).isFalse());

      assertThat(exchange(late, head + "\r\n" + event)).contains("503");
      assertThat(exchange(early, event)).contains("202");
      stopping.join();
    }
    assertThat(gateway.sql("SELECT count(*) FROM events")).containsExactly("2");
  }

  private static boolean isServing(int port) {
    try {
      return new Client(port).send(Duration.ofMillis(500), "GET", "/", new byte[0]).status() == 200;
    } catch (UncheckedIOException refused) {
      return false;
    }
  }

  /** Writes, and gives the next status line. */
  private static String exchange(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return new Scanner(socket.getInputStream(), UTF_8).findWithinHorizon("HTTP/1.1 \\d+", 0);
  }
}
