package dev.lull.source.mqtt;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import java.time.Duration;
import java.util.List;

/** Takes the messages of one connection, and acknowledges each once its events are on disk. */
final class Subscriber implements Fetcher.Session {

  private static final Duration BUSY_TIMEOUT = Duration.ofMillis(20);
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

  /** A batch of this many messages counts as a flood. */
  private static final int FLOOD = 200;

  private final Progress progress;
  private final MqttConnection connection;
  private final Subscriptions subscriptions;
  private final PayloadReader payloads;
  private final RetainedMessages retained;
  private boolean subscribed;

  Subscriber(
      Progress progress, MqttConnection connection, List<String> topics, PayloadReader payloads) {
    this.progress = progress;
    this.connection = connection;
    this.subscriptions = new Subscriptions(progress, topics, connection);
    this.payloads = payloads;
    this.retained = new RetainedMessages(progress);
  }

  @Override
  public Next step() throws InterruptedException {
    List<MqttMessage> messages =
        connection.inbox.take(subscribed && retained.isSaved() ? IDLE_TIMEOUT : BUSY_TIMEOUT);
    retained.prepare(messages);
    for (MqttMessage message : messages) {
      if (isNews(message)) {
        payloads.read(message, progress::emit);
      }
    }
    retained.save(messages.size() >= FLOOD);
    progress.commit();
    messages.forEach(message -> message.acknowledge().run());
    subscribed = subscriptions.areConfirmed(!messages.isEmpty());
    return subscribed ? Next.LISTEN : Next.MORE;
  }

  @Override
  public void close() {
    connection.close();
  }

  private boolean isNews(MqttMessage message) {
    if (message.isReplay()) {
      return retained.isNew(message) && subscriptions.wasInterrupted(message.topic());
    }
    retained.sawLive(message);
    return true;
  }
}
