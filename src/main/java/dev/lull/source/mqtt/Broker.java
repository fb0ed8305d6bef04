package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import dev.lull.concurrent.Threads;
import dev.lull.http.client.Tls;
import io.reactivex.schedulers.Schedulers;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Where a broker is, and how to get in. */
record Broker(URI url, @Nullable String username, @Nullable String password, Tls tls) {

  private static final int TIMEOUT_SECONDS = 10;

  boolean isSecure() {
    return url.getScheme().equals("mqtts");
  }

  int port() {
    return url.getPort() >= 0 ? url.getPort() : isSecure() ? 8883 : 1883;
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
            .serverAddress(new InetSocketAddress(url.getHost(), port()))
            .socketConnectTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .mqttConnectTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    if (isSecure()) {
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
    return url.getHost() + ":" + port();
  }
}
