package dev.lull.source.mqtt;

/**
 * A message in either version of the protocol.
 *
 * @param contentType empty unless MQTT 5 gave one
 * @param isReplay whether it is a retained message, sent because of a subscription and not because
 *     it was just published
 * @param acknowledge lets the broker forget it
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
record MqttMessage(
    String topic, byte[] payload, String contentType, boolean isReplay, Runnable acknowledge) {}
