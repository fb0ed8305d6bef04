package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.client.Tls;
import io.reactivex.schedulers.Schedulers;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** A broker's address and login. */
record Broker(
    String host,
    int port,
    boolean isSecure,
    @Nullable String username,
    @Nullable String password,
    Tls tls) {

  private static final Key<String> URL =
      Key.of("url", Kind.TEXT, "The broker, such as mqtt://localhost:1883, or mqtts:// for TLS.")
          .required();
  private static final Key<String> USERNAME = Key.of("username", Kind.TEXT, "Who logs in.");
  private static final Key<String> PASSWORD = Key.of("password", Kind.SECRET, "Their password.");

  static final Keys KEYS = Keys.of(URL, USERNAME, PASSWORD).and(Tls.KEYS);

  /**
   * {@link java.net.URI} cannot parse a host with an underscore, which container names may have.
   */
  private static final Pattern ADDRESS =
      Pattern.compile(
          "mqtt(?<secure>s)?://(?:(?<user>[^:@]*)(?::(?<password>.*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?/?");

  private static final int TIMEOUT_SECONDS = 10;

  static Broker read(Section section) {
    Matcher url = ADDRESS.matcher(section.require(URL).strip());
    if (!url.matches() || port(url) > 65535) {
      throw section.error(
          URL, "expected mqtt:// or mqtts://, a host, and perhaps a port; topics go in \"topics\"");
    }
    Broker broker =
        new Broker(
            url.group("host"),
            port(url),
            url.group("secure") != null,
            section.find(USERNAME).or(() -> login(url, "user")).orElse(null),
            section.find(PASSWORD).or(() -> login(url, "password")).orElse(null),
            Tls.read(section));
    if (broker.password != null && broker.username == null) {
      throw section.error(PASSWORD, "needs a username");
    }
    if (!broker.isSecure && !broker.tls.equals(Tls.SYSTEM)) {
      throw section.error(URL, "must start with mqtts:// for certificates to be used");
    }
    return broker;
  }

  private static int port(Matcher url) {
    String usual = url.group("secure") == null ? "1883" : "8883";
    return Integer.parseInt(requireNonNullElse(url.group("port"), usual));
  }

  private static Optional<String> login(Matcher url, String part) {
    try {
      return Optional.ofNullable(url.group(part)).map(text -> StringUtils.uriDecode(text, UTF_8));
    } catch (IllegalArgumentException notEscaped) {
      return Optional.of(url.group(part));
    }
  }

  byte @Nullable [] passwordBytes() {
    return password == null ? null : password.getBytes(UTF_8);
  }

  /**
   * A client that never reconnects, and hands messages over on a network thread of its own, so that
   * a full inbox holds up this connection and no other.
   */
  MqttClientBuilder client(String clientId) {
    MqttClientBuilder builder = MqttClient.builder().identifier(clientId);
    var transport =
        builder
            .transportConfig()
            .serverAddress(new InetSocketAddress(host, port))
            .socketConnectTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .mqttConnectTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    if (isSecure) {
      transport
          .sslConfig()
          .trustManagerFactory(tls.trust())
          .keyManagerFactory(tls.identity())
          .applySslConfig();
    }
    return transport
        .applyTransportConfig()
        .executorConfig()
        .nettyExecutor(task -> Threads.named("mqtt " + clientId).newThread(task).start())
        .nettyThreads(1)
        .applicationScheduler(Schedulers.from(Runnable::run))
        .applyExecutorConfig();
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
