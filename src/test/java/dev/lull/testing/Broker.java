package dev.lull.testing;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.ClientJwtValidator;
import org.apache.kafka.common.security.oauthbearer.JwtValidator;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A one-node Kafka cluster in KRaft mode on loopback, in this process or as a program. */
public final class Broker {

  public static final String USER = "lull";
  public static final String PASSWORD = "broker-password";

  private Broker() {}

  /** Accepts any well-formed JWT, whatever its signature. */
  public static final class AnyJwt implements AuthenticateCallbackHandler {

    private final JwtValidator validator = new ClientJwtValidator();

    @Override
    public void configure(
        Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> logins) {
      validator.configure(settings, mechanism, logins);
    }

    @Override
    public void handle(Callback[] callbacks) {
      if (callbacks[0] instanceof OAuthBearerValidatorCallback login) {
        login.token(validator.validate(login.tokenValue()));
      }
    }

    @Override
    public void close() {}
  }

  /** Takes the arguments of {@link #start}, for runs that kill a broker or measure beside one. */
  public static void main(String[] arguments) throws Exception {
    start(
            Path.of(arguments[0]),
            Integer.parseInt(arguments[1]),
            Integer.parseInt(arguments[2]),
            Integer.parseInt(arguments[3]))
        .awaitShutdown();
  }

  /**
   * Starts on a new folder, or on that of a former run. {@code saslPort} speaks TLS under the
   * folder's ca.pem, and asks for a password or an OAuth token.
   */
  static KafkaRaftServer start(Path folder, int port, int saslPort, int controllerPort)
      throws Exception {
    String data = folder.resolve("data").toString();
    Certificates certificates = new Certificates(Files.createDirectories(folder));
    certificates.issue("127.0.0.1");
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(1)
        .setClusterId("bHVsbC10ZXN0LWJyb2tlcg")
        .addDirectory(data)
        .setMetadataLogDirectory(data)
        .setControllerListenerName("CONTROLLER")
        .setIgnoreFormatted(true)
        .run();
    Map<String, String> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("log.dirs", data);
    settings.put(
        "listeners",
        "PLAINTEXT://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d"
            .formatted(port, saslPort, controllerPort));
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT");
    settings.put("controller.quorum.voters", "1@127.0.0.1:" + controllerPort);
    settings.put("ssl.keystore.type", "PEM");
    settings.put("ssl.keystore.key", Files.readString(certificates.file("127.0.0.1.key")));
    settings.put(
        "ssl.keystore.certificate.chain", Files.readString(certificates.file("127.0.0.1.pem")));
    settings.put("sasl.enabled.mechanisms", "PLAIN,OAUTHBEARER");
    settings.put(
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config",
        OAuthBearerLoginModule.class.getName() + " required;");
    settings.put(
        "listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class",
        AnyJwt.class.getName());
    settings.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\";"
            .formatted(USER, PASSWORD));
    settings.put("auto.create.topics.enable", "false");
    // The rest only makes one small node quick to start, to form groups, and to come back.
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("broker.heartbeat.interval.ms", "200");
    settings.put("broker.session.timeout.ms", "4000");
    settings.put("log.cleaner.dedupe.buffer.size", "8388608");
    settings.put("num.network.threads", "2");
    settings.put("num.io.threads", "2");
    KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
    server.startup();
    return server;
  }
}
