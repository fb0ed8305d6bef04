package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3BlockingClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import dev.lull.support.concurrent.Threads;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.Wait;
import io.moquette.broker.Server;
import io.moquette.broker.config.MemoryConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * A broker on loopback that refuses the user "stranger", and a publisher that is connected to it.
 */
public final class TestBroker implements AutoCloseable {

  private static final Optional<Path> MOSQUITTO =
      Stream.of("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")
          .map(folder -> Path.of(folder, "mosquitto"))
          .filter(Files::isExecutable)
          .findFirst();

  private final int port = Ports.free();
  private final String name;
  private final Runnable stop;
  private final Mqtt3BlockingClient publisher;

  private TestBroker(Path folder, boolean mosquitto) {
    try {
      name = mosquitto ? "Mosquitto" : "Moquette";
      stop = mosquitto ? startMosquitto(folder) : startMoquette(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Wait.until(
        () ->
            assertThatNoException()
                .isThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), port).close()));
    publisher = client("publisher");
    publisher.connect();
  }

  /** Mosquitto where it is installed, and else Moquette. */
  public static TestBroker start(Path folder) {
    return new TestBroker(folder, MOSQUITTO.isPresent());
  }

  /** Each kind that this machine has. Moquette speaks only MQTT 3.1.1. */
  static List<TestBroker> startAll(Path folder) {
    return MOSQUITTO.isPresent()
        ? List.of(start(folder), new TestBroker(folder, false))
        : List.of(start(folder));
  }

  public String url() {
    return "mqtt://127.0.0.1:" + port;
  }

  public void publish(String topic, String payload) {
    publish(topic, payload.getBytes(UTF_8), false);
  }

  void retain(String topic, String payload) {
    publish(topic, payload.getBytes(UTF_8), true);
  }

  void publish(String topic, byte[] payload, boolean retain) {
    publisher
        .publishWith()
        .topic(topic)
        .qos(MqttQos.AT_LEAST_ONCE)
        .payload(payload)
        .retain(retain)
        .send();
  }

  /** Writes the MQTT 5 packets itself, since the client library refuses to send such a message. */
  void publishWithEmptyResponseTopic(String topic, String payload) throws IOException {
    String connect = "\0\4MQTT\5\2\0\0\0\0\1x";
    String publish = "\0" + (char) topic.length() + topic + "\0\1\3\10\0\0" + payload;
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(packet(0x10, connect));
      socket.getOutputStream().write(packet(0x32, publish));
      socket.getOutputStream().write(packet(0xE0, ""));
      socket.getInputStream().readAllBytes();
    }
  }

  private static byte[] packet(int type, String body) {
    return ("" + (char) type + (char) body.length() + body).getBytes(ISO_8859_1);
  }

  /** Takes a session over with a clean start, which ends it. */
  void dropSession(String clientId) {
    Mqtt3BlockingClient rival = client(clientId);
    rival.connect();
    rival.disconnect();
  }

  @Override
  public void close() {
    publisher.disconnect();
    stop.run();
  }

  @Override
  public String toString() {
    return name;
  }

  private Mqtt3BlockingClient client(String id) {
    return Mqtt3Client.builder()
        .identifier(id)
        .serverHost("127.0.0.1")
        .serverPort(port)
        .buildBlocking();
  }

  private Runnable startMosquitto(Path folder) throws IOException {
    Path settings = folder.resolve("mosquitto.conf");
    Files.writeString(
        settings,
        """
        user %s
        listener %d 127.0.0.1
        allow_anonymous true
        password_file %s
        set_tcp_nodelay true
        """
            .formatted(
                System.getProperty("user.name"),
                port,
                Files.writeString(folder.resolve("passwords"), "")));
    return new Program(folder, MOSQUITTO.orElseThrow().toString(), "-c", settings.toString())
        ::close;
  }

  private Runnable startMoquette(Path folder) throws IOException {
    Properties settings = new Properties();
    settings.setProperty("host", "127.0.0.1");
    settings.setProperty("port", "" + port);
    settings.setProperty("data_path", folder.toString());
    settings.setProperty("persistence_enabled", "false");
    // It would otherwise report its use over the internet.
    settings.setProperty("telemetry_enabled", "false");
    settings.setProperty("immediate_buffer_flush", "true");
    Server server = new Server();
    server.startServer(
        new MemoryConfig(settings), List.of(), null, (id, user, password) -> user == null, null);
    return () -> Threads.named("stopping").newThread(server::stopServer).start();
  }
}
