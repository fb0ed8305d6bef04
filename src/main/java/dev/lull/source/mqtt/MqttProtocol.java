package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.message.subscribe.suback.Mqtt3SubAckReturnCode;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import io.reactivex.Flowable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What differs between MQTT 5 and 3.1.1, for which the library has unrelated clients. */
interface MqttProtocol {

  int KEEP_ALIVE_SECONDS = 30;

  /** All incoming messages. The caller must acknowledge each. */
  Flowable<MqttMessage> messages();

  /** Completes with whether the broker still had the session. */
  CompletableFuture<Boolean> connect(@Nullable String username, byte @Nullable [] password);

  /** Completes with whether the broker granted QoS 1, and fails if it granted nothing. */
  CompletableFuture<Boolean> subscribe(String filter);

  CompletableFuture<?> unsubscribe(String filter);

  CompletableFuture<?> disconnect();

  final class Version5 implements MqttProtocol {

    /**
     * This is one below the default, which Mosquitto would replace with 20. The inbox is the real
     * bound. Mosquitto 2.0.11 overshoots a low limit when it has a backlog, and the library then
     * hangs up.
     */
    private static final int MAX_UNACKNOWLEDGED = 65_534;

    /** The broker silently drops what is larger, so this is only a guard for the heap. */
    private static final int MAX_PACKET = 64 << 20;

    private final Mqtt5AsyncClient client;

    Version5(MqttClientBuilder builder) {
      client = builder.useMqttVersion5().buildAsync();
    }

    @Override
    public Flowable<MqttMessage> messages() {
      return client
          .toRx()
          .publishes(MqttGlobalPublishFilter.ALL, true)
          .map(
              sent ->
                  new MqttMessage(
                      sent.getTopic().toString(),
                      sent.getPayloadAsBytes(),
                      sent.getContentType().map(Object::toString).orElse(""),
                      sent.isRetain(),
                      sent::acknowledge));
    }

    @Override
    public CompletableFuture<Boolean> connect(
        @Nullable String username, byte @Nullable [] password) {
      var connect =
          client.connectWith().cleanStart(false).noSessionExpiry().keepAlive(KEEP_ALIVE_SECONDS);
      connect
          .restrictions()
          .receiveMaximum(MAX_UNACKNOWLEDGED)
          .maximumPacketSize(MAX_PACKET)
          .applyRestrictions();
      if (username != null) {
        var auth = connect.simpleAuth().username(username);
        (password == null ? auth : auth.password(password)).applySimpleAuth();
      }
      return connect.send().thenApply(answer -> answer.isSessionPresent());
    }

    @Override
    public CompletableFuture<Boolean> subscribe(String filter) {
      return client
          .subscribeWith()
          .topicFilter(filter)
          .qos(MqttQos.AT_LEAST_ONCE)
          .send()
          .thenApply(
              answer -> !answer.getReasonCodes().contains(Mqtt5SubAckReasonCode.GRANTED_QOS_0));
    }

    @Override
    public CompletableFuture<?> unsubscribe(String filter) {
      return client.unsubscribeWith().topicFilter(filter).send();
    }

    @Override
    public CompletableFuture<?> disconnect() {
      return client.disconnect();
    }
  }

  final class Version3 implements MqttProtocol {

    private final Mqtt3AsyncClient client;

    Version3(MqttClientBuilder builder) {
      client = builder.useMqttVersion3().buildAsync();
    }

    @Override
    public Flowable<MqttMessage> messages() {
      return client
          .toRx()
          .publishes(MqttGlobalPublishFilter.ALL, true)
          .map(
              sent ->
                  new MqttMessage(
                      sent.getTopic().toString(),
                      sent.getPayloadAsBytes(),
                      "",
                      sent.isRetain(),
                      sent::acknowledge));
    }

    @Override
    public CompletableFuture<Boolean> connect(
        @Nullable String username, byte @Nullable [] password) {
      var connect = client.connectWith().cleanSession(false).keepAlive(KEEP_ALIVE_SECONDS);
      if (username != null) {
        var auth = connect.simpleAuth().username(username);
        (password == null ? auth : auth.password(password)).applySimpleAuth();
      }
      return connect.send().thenApply(answer -> answer.isSessionPresent());
    }

    @Override
    public CompletableFuture<Boolean> subscribe(String filter) {
      return client
          .subscribeWith()
          .topicFilter(filter)
          .qos(MqttQos.AT_LEAST_ONCE)
          .send()
          .thenApply(
              answer ->
                  !answer.getReturnCodes().contains(Mqtt3SubAckReturnCode.SUCCESS_MAXIMUM_QOS_0));
    }

    @Override
    public CompletableFuture<?> unsubscribe(String filter) {
      return client.unsubscribeWith().topicFilter(filter).send();
    }

    @Override
    public CompletableFuture<?> disconnect() {
      return client.disconnect();
    }
  }
}
