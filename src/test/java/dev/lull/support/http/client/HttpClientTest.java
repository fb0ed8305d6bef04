package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lull.support.config.ConfigFile;
import dev.lull.testing.Certificates;
import dev.lull.testing.Ports;
import dev.lull.testing.Receiver;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpClientTest {

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final String LOGIN = Request.basic("me:p@ss");

  @TempDir static Path folder;
  private static SSLContext loopback;
  private static SSLContext named;

  @BeforeAll
  static void issueCertificates() throws Exception {
    Certificates authority = new Certificates(folder);
    loopback = authority.issue("127.0.0.1");
    named = authority.issue("localhost");
    authority.issue("client");
  }

  @Test
  void trustsAPrivateAuthorityOnlyIfItIsNamed() throws Exception {
    try (Receiver server = new Receiver(loopback, false)) {
      assertThat(get("ca_file: DIR/ca.pem", server.url()).status()).isEqualTo(200);
      assertUnsent("", server.url(), "not trusted; for a private authority, set ca_file");
    }
  }

  @Test
  void refusesACertificateForAnotherName() {
    try (Receiver server = new Receiver(named, false)) {
      assertUnsent("ca_file: DIR/ca.pem", server.url(), "subject alternative names");
      assertThat(server.calls()).isEmpty();
    }
  }

  @Test
  void showsAClientCertificate() throws Exception {
    try (Receiver server = new Receiver(loopback, true)) {
      assertThatThrownBy(() -> get("ca_file: DIR/ca.pem", server.url()))
          .isInstanceOf(NoResponseException.class);
      get(
          "ca_file: DIR/ca.pem, client_cert: DIR/client.pem, client_key: DIR/client.key",
          server.url());
      assertThat(server.calls()).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 16 << 20})
  void aRefusedCertificateIsNoFailureOfTheRequestEvenIfItIsStillBeingWritten(int size)
      throws Exception {
    try (ServerSocket server =
            loopback
                .getServerSocketFactory()
                .createServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HttpClient client = client("ca_file: DIR/ca.pem")) {
      ((SSLServerSocket) server).setNeedClientAuth(true);
      CompletableFuture<Void> refused =
          CompletableFuture.runAsync(
              () -> assertThatThrownBy(() -> server.accept().getInputStream().read()));
      Request request =
          new Request("POST", URI.create("https://127.0.0.1:" + server.getLocalPort()))
              .body("text/plain", new byte[size]);

      assertThat(
              catchThrowableOfType(NoResponseException.class, () -> client.send(request, 0))
                  .wasSent())
          .isFalse();
      refused.join();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          ca_file: DIR/client.key => ca_file: the file has no certificate
          client_key: DIR/client.key => client_key: needs a client_cert
          client_cert: DIR/client.pem => client_cert: the file has no private key
          client_cert: DIR/client.pem, client_key: DIR/localhost.key => client_key: this is not the key
          proxy: socks5://h => proxy: expected a URL that starts with http
          """)
  void settingsThatCannotWorkAreRefused(String settings, String message) {
    assertThatThrownBy(() -> client(settings)).hasMessageContaining("test:1: " + message);
  }

  @Test
  void tunnelsThroughAProxyWhoseLoginTheServerNeverSees() throws Exception {
    try (Receiver server = new Receiver(loopback, false);
        RawServer proxy = RawServer.proxyTo(server.port(), LOGIN);
        HttpClient client =
            client("ca_file: DIR/ca.pem, proxy: 'me:p%40ss@" + proxy.address() + "'")) {
      for (int i = 0; i < 2; i++) {
        assertThat(client.send(request(server.url()), 0).status()).isEqualTo(200);
      }

      assertThat(proxy.heads)
          .singleElement()
          .asString()
          .startsWith("CONNECT 127.0.0.1:" + server.port());
      assertThat(server.calls())
          .allSatisfy(call -> assertThat(call.headers().get("Proxy-Authorization")).isNull());
      assertUnsent("proxy: " + proxy.address(), server.url(), "the proxy answered HTTP 407");
    }
  }

  @Test
  void asksAProxyForAPlainUrl() throws Exception {
    try (Receiver server = new Receiver();
        RawServer proxy = RawServer.proxyTo(server.port(), LOGIN)) {
      get("proxy: 'http://me:p%40ss@" + proxy.address() + "'", server.url() + "/a%2Fb?c=%26");

      assertThat(proxy.heads.get(0)).startsWith("GET " + server.url() + "/a%2Fb?c=%26 ");
      assertUnsent("proxy: " + proxy.address(), server.url(), "the proxy answered HTTP 407");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://api.test | | true
          http://api.test | | false
          https://localhost:8 | | false
          https://127.0.0.2 | | false
          https://[::1]:8 | | false
          https://a.api.test | x.test, .api.test | false
          https://api.test | *.API.test | false
          https://myapi.test | api.test | true
          https://api.test | api.test:443 | false
          https://api.test | api.test:8443 | true
          https://192.0.2.7 | 192.0.2.0/24 | false
          https://192.0.2.7 | 192.0.2.8/30,192.0.2.70 | true
          https://[2001:db8::1] | 2001:db8::/32 | false
          https://api.test | * | false
          """)
  void theEnvironmentChoosesTheProxy(String url, String exceptions, boolean proxied) {
    Map<String, String> environment =
        Map.of("HTTPS_PROXY", "proxy.test:3128", "no_proxy", exceptions == null ? "" : exceptions);
    Proxies proxies = Proxies.read(new ConfigFile("test", "{}", environment).root().section());

    assertThat(proxies.forTarget(Origin.of(URI.create(url))).isPresent()).isEqualTo(proxied);
  }

  @Test
  void aConnectionThatWentStaleFailsNoRequest() throws Exception {
    try (RawServer server =
            new RawServer(
                (self, socket) -> {
                  self.readHead(socket);
                  RawServer.write(socket, RawServer.OK);
                  self.readHead(socket);
                });
        HttpClient client = client("")) {
      for (int i = 0; i < 4; i++) {
        assertThat(client.send(request("http://" + server.address()), 0).status()).isEqualTo(200);
      }
    }
  }

  @Test
  void oneConnectionCarriesAnswersOfEveryFraming() throws Exception {
    List<String> answers =
        List.of(
            "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n",
            "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\ncd",
            "HTTP/1.0 200 OK\r\n\r\nef");
    try (RawServer server =
            new RawServer(
                (self, socket) -> {
                  for (String answer : answers) {
                    self.readHead(socket);
                    RawServer.write(socket, answer);
                  }
                });
        HttpClient client = client("")) {
      for (String body : List.of("", "ab", "cd", "ef")) {
        Request empty = new Request("POST", URI.create("http://" + server.address()));
        assertThat(client.send(empty, 2).text()).isEqualTo(body);
      }
      assertThat(server.connections).hasSize(1);
      assertThat(server.heads.get(0))
          .startsWith("POST / HTTP/1.1")
          .contains("Host: " + server.address(), "Content-Length: 0");
    }
  }

  @Test
  void closingDoesNotWaitForAServerThatHasFallenSilent() throws Exception {
    try (ServerSocket server =
            loopback
                .getServerSocketFactory()
                .createServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HttpClient client = client("ca_file: DIR/ca.pem")) {
      ((SSLServerSocket) server).setEnabledProtocols(new String[] {"TLSv1.2"});
      FutureTask<Response> answer =
          new FutureTask<>(
              () -> client.send(request("https://127.0.0.1:" + server.getLocalPort()), 0));
      new Thread(answer).start();

      try (Socket socket = server.accept()) {
        RawServer.write(socket, "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
        assertThat(answer.get(30, TimeUnit.SECONDS).status()).isEqualTo(204);
      }
    }
  }

  @Test
  void aNewConnectionThatIsClosedIsAFailureOfItsRequest() throws Exception {
    try (RawServer server = new RawServer(RawServer::readHead)) {
      assertThat(failure("", "http://" + server.address()).wasSent()).isTrue();
      assertThat(server.heads).hasSize(1);
    }
    assertUnsent("", "http://127.0.0.1:" + Ports.free() + "/secret", "Connection refused");
  }

  @Test
  void evenABusyConnectionExpires() throws Exception {
    try (RawServer server = new RawServer(HttpClientTest::answerAll)) {
      Connections connections =
          new Connections(Tls.SYSTEM, target -> Optional.empty(), Duration.ofMillis(200));
      while (server.connections.size() < 2) {
        try (Deadline deadline = new Deadline(TIMEOUT)) {
          connections.exchange(request("http://" + server.address()), 0, deadline);
        }
        assertThat(server.heads).hasSizeLessThan(100_000);
      }
      connections.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"http://PEER, none", "https://PEER, none", "https://PEER, PEER"})
  void theTimeoutEndsAnUploadAHandshakeOrATunnel(String url, String proxy) throws Exception {
    CompletableFuture<Boolean> over = new CompletableFuture<>();
    try (RawServer silent = new RawServer((self, socket) -> over.join());
        HttpClient client =
            HttpClient.read(
                new ConfigFile(
                        "test", "proxy: " + proxy.replace("PEER", silent.address()), Map.of())
                    .root()
                    .section(),
                Duration.ofMillis(400))) {
      Request large =
          new Request("POST", URI.create(url.replace("PEER", silent.address())))
              .body("text/plain", new byte[16 << 20]);

      assertThatThrownBy(() -> client.send(large, 0)).hasMessageEndingWith("within 400ms");
    } finally {
      over.complete(true);
    }
  }

  @Test
  void cancellingClosesTheConnection() throws Exception {
    CompletableFuture<Runnable> cancel = new CompletableFuture<>();
    try (RawServer server =
            new RawServer(
                (self, socket) -> {
                  self.readHead(socket);
                  cancel.join().run();
                  self.readHead(socket);
                });
        HttpClient client = HttpClient.of(name -> Optional.empty(), Duration.ofHours(1))) {
      assertThatThrownBy(
              () -> client.send(request("http://" + server.address()), 0, cancel::complete))
          .isInstanceOf(NoResponseException.class);

      Wait.until(() -> assertThat(server.connections.get(0).isClosed()).isTrue());
    }
  }

  @ParameterizedTest
  @CsvSource({"https, 300000", "https, 16000000", "http, 16000000"})
  void anAnswerThatComesBeforeTheWholeRequestIsRead(String scheme, int size) throws Exception {
    ServerSocketFactory sockets =
        scheme.equals("https")
            ? loopback.getServerSocketFactory()
            : ServerSocketFactory.getDefault();
    try (ServerSocket server = sockets.createServerSocket(0, 1, InetAddress.getLoopbackAddress());
        HttpClient client = client("ca_file: DIR/ca.pem")) {
      Request request =
          new Request("POST", URI.create(scheme + "://127.0.0.1:" + server.getLocalPort()))
              .body("text/plain", new byte[size]);
      FutureTask<Response> answer = new FutureTask<>(() -> client.send(request, 100));
      new Thread(answer).start();

      try (Socket socket = server.accept()) {
        socket.setTcpNoDelay(true);
        socket.getInputStream().read();
        RawServer.write(socket, "HTTP/1.1 413 Too Large\r\nContent-Length: 3\r\n\r\nbig");
      }

      assertThat(answer.get().status()).isEqualTo(413);
      assertThat(answer.get().text()).isEqualTo("big");
    }
  }

  @Test
  void aRefusalWhoseBodyBreaksOffIsStillThatRefusal() throws Exception {
    try (RawServer server =
        new RawServer(
            (self, socket) -> {
              String status = self.readHead(socket).substring(5, 8);
              RawServer.write(socket, "HTTP/1.1 " + status + " X\r\nContent-Length: 9\r\n\r\nbig");
            })) {
      assertThat(get("", "http://" + server.address() + "/413").status()).isEqualTo(413);
      assertThat(failure("", "http://" + server.address() + "/200").wasSent()).isTrue();
    }
  }

  @Test
  void headersAreSentInUtf8() throws Exception {
    try (RawServer server = new RawServer(HttpClientTest::answerAll);
        HttpClient client = client("")) {
      client.send(request("http://" + server.address()).header("Title", "Küche 🚪"), 0);

      assertThat(new String(server.heads.get(0).getBytes(ISO_8859_1), UTF_8))
          .contains("Title: Küche 🚪\r\n");
    }
  }

  @Test
  void anIdleConnectionIsClosedThoughNoRequestFollows() throws Exception {
    try (RawServer server = new RawServer(HttpClientTest::answerAll);
        Deadline deadline = new Deadline(TIMEOUT)) {
      new Connections(Tls.SYSTEM, target -> Optional.empty(), Duration.ofMillis(200))
          .exchange(request("http://" + server.address()), 0, deadline);

      Wait.until(
          Duration.ofSeconds(10), () -> assertThat(server.connections.get(0).isClosed()).isTrue());
    }
  }

  private static void answerAll(RawServer server, Socket socket) throws IOException {
    while (true) {
      server.readHead(socket);
      RawServer.write(socket, RawServer.OK);
    }
  }

  private static void assertUnsent(String settings, String url, String message) {
    NoResponseException failure = failure(settings, url);
    assertThat(failure).hasMessageContaining(message).hasMessageNotContaining("secret");
    assertThat(failure.wasSent()).isFalse();
  }

  private static NoResponseException failure(String settings, String url) {
    return catchThrowableOfType(NoResponseException.class, () -> get(settings, url));
  }

  private static Response get(String settings, String url) throws NoResponseException {
    try (HttpClient client = client(settings)) {
      return client.send(request(url), 100);
    }
  }

  private static Request request(String url) {
    return Request.get(URI.create(url));
  }

  private static HttpClient client(String settings) {
    String yaml = "{" + settings.replace("DIR", folder.toString()) + "}";
    return HttpClient.read(new ConfigFile("test", yaml, Map.of()).root().section(), TIMEOUT);
  }
}
