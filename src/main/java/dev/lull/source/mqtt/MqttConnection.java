package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.exceptions.ConnectionFailedException;
import com.hivemq.client.mqtt.exceptions.MqttDecodeException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Inbox;
import dev.lull.source.fetch.Progress;
import dev.lull.support.text.Text;
import io.reactivex.disposables.Disposable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection to a broker. What was not acknowledged on it comes again on the next. */
final class MqttConnection implements AutoCloseable {

  private static final String RECONNECTS =
      "Lull connects again by itself; if this lasts, check that the broker runs and url is right";

  /**
   * A refused login is retried soon, since brokers also refuse while their login service is down.
   */
  private static final Duration AFTER_REFUSAL = Duration.ofMinutes(1);

  final Inbox<MqttMessage> inbox;
  final MqttProtocol protocol;

  private final Disposable consumer;
  private final CompletableFuture<Boolean> connected;

  private volatile boolean metUndecodablePacket;

  private MqttConnection(
      Broker broker,
      String clientId,
      Progress progress,
      Function<MqttClientBuilder, MqttProtocol> version) {
    inbox = progress.newInbox();
    protocol =
        version.apply(
            broker
                .client(clientId)
                .addDisconnectedListener(context -> disconnected(context.getCause())));
    // A backlog comes as soon as the connection does, and without a consumer it would be dropped.
    consumer =
        protocol
            .messages()
            .subscribe(
                message -> inbox.put(message, message.topic().length() + message.payload().length),
                failure -> inbox.end(lost(failure)));
    connected = protocol.connect(broker.username(), broker.passwordBytes());
  }

  /**
   * Connects with MQTT 5, or with 3.1.1 if the broker does not understand that.
   *
   * @param previous the source's last connection on this node
   */
  static MqttConnection open(
      Broker broker, String clientId, Progress progress, @Nullable MqttConnection previous)
      throws InterruptedException {
    try {
      // The library hangs up on a message with a malformed property, and the broker then sends it
      // again. MQTT 3.1.1 has no properties, so the same session can get past that message.
      if (previous == null || !previous.metUndecodablePacket) {
        try {
          return new MqttConnection(broker, clientId, progress, MqttProtocol.Version5::new)
              .established();
        } catch (ExecutionException e) {
          if (!mayLackVersion5(e.getCause())) {
            throw e;
          }
        }
      }
      return new MqttConnection(broker, clientId, progress, MqttProtocol.Version3::new)
          .established();
    } catch (ExecutionException e) {
      throw refused(broker, e.getCause() == null ? e : e.getCause());
    }
  }

  /** Whether the broker still had the session, with its subscriptions and backlog. */
  boolean resumed() {
    return connected.join();
  }

  @Override
  public void close() {
    inbox.close();
    // The consumer goes last, since the library acknowledges whatever arrives without one.
    CompletableFuture<?> closed =
        connected
            .thenCompose(resumed -> protocol.disconnect())
            .handle((done, failure) -> true)
            .thenRun(consumer::dispose);
    // The acknowledgements that are on their way should be sent before the process ends.
    closed.copy().completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
  }

  private void disconnected(Throwable cause) {
    metUndecodablePacket = cause.getCause() instanceof MqttDecodeException;
    inbox.end(lost(cause));
  }

  private MqttConnection established() throws ExecutionException, InterruptedException {
    try {
      connected.get();
      return this;
    } catch (ExecutionException | InterruptedException e) {
      close();
      throw e;
    }
  }

  /** An older broker may say that it lacks the version, or just hang up. */
  private static boolean mayLackVersion5(@Nullable Throwable failure) {
    return failure instanceof Mqtt5ConnAckException refusal
        ? switch (refusal.getMqttMessage().getReasonCode()) {
          case UNSUPPORTED_PROTOCOL_VERSION, MALFORMED_PACKET, PROTOCOL_ERROR -> true;
          default -> false;
        }
        : !(failure instanceof ConnectionFailedException);
  }

  private static FetchException refused(Broker broker, Throwable failure) {
    Enum<?> code =
        failure instanceof Mqtt5ConnAckException five
            ? five.getMqttMessage().getReasonCode()
            : failure instanceof Mqtt3ConnAckException three
                ? three.getMqttMessage().getReturnCode()
                : null;
    if (code == null) {
      return new FetchException(
          "cannot connect to " + broker + ": " + FetchException.reason(failure),
          RECONNECTS + (broker.isSecure() ? ", and so is ca_file" : ""));
    }
    String why = broker + " refused the connection: " + words(code);
    return code.name().matches("BAD_USER_NAME_OR_PASSWORD|NOT_AUTHORIZED|BANNED|.*IDENTIFIER.*")
        ? new FetchException(
            why, "check username, password and client_id, and reload", AFTER_REFUSAL)
        : new FetchException(why, RECONNECTS);
  }

  private static FetchException lost(Throwable failure) {
    return new FetchException(
        "the connection was lost: "
            + (failure instanceof Mqtt5DisconnectException told
                ? words(told.getMqttMessage().getReasonCode())
                : FetchException.reason(failure)),
        "Lull connects again by itself; if this repeats, see whether another client has the same client_id");
  }

  private static String words(Enum<?> code) {
    return Text.word(code).replace('_', ' ');
  }
}
