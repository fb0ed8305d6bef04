package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.http.Exchange;
import dev.lull.support.http.Reply;
import dev.lull.testing.Client;
import dev.lull.testing.Wait;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.Test;

class ConnectionLimitTest {

  @Test
  void aConnectionPastTheLimitIsToldWhyAndEarlierOnesCarryOn() throws Exception {
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    ServerConnector connector = (ServerConnector) server.getConnectors()[0];
    ConnectionLimit limit = new ConnectionLimit(2, new AlwaysOk());
    limit.watch(connector);
    server.setHandler(limit);
    server.start();
    try {
      Client early = new Client(connector.getLocalPort());
      Client late = new Client(connector.getLocalPort());
      assertThat(early.get("/").status()).isEqualTo(200);

      try (Socket idle = new Socket(InetAddress.getLoopbackAddress(), connector.getLocalPort())) {
        Wait.until(() -> assertThat(connector.getConnectedEndPoints()).hasSize(2));
        Client.Answer refusal = late.get("/");
        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.detail()).contains("limit of 2 connections");
        assertThat(refusal.headers().firstValue("Retry-After")).isPresent();
        assertThat(early.get("/").status()).isEqualTo(200);
      }

      Wait.until(() -> assertThat(late.get("/").status()).isEqualTo(200));
    } finally {
      server.stop();
    }
  }

  private static final class AlwaysOk extends Handler.Abstract {
    @Override
    public boolean handle(Request request, Response response, Callback callback) {
      new Exchange(request, response, callback).reply(Reply.OK);
      return true;
    }
  }
}
