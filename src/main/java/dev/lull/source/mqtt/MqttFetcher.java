package dev.lull.source.mqtt;

import dev.lull.source.Mapping;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.EventTypes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An {@code mqtt} source. */
public final class MqttFetcher implements Fetcher {

  private static final Key<List<String>> TOPICS =
      Key.of(
              "topics",
              Kind.TEXT.map(TopicFilters::parse).oneOrMore().map(TopicFilters::disjoint),
              "Topic filters, in which + is one level and a final # is any number.")
          .required();
  private static final Key<String> CLIENT_ID =
      Key.of(
          "client_id",
          Kind.TEXT,
          "The name of the session at the broker. By default one that is kept in the database.");
  private static final Key<Mapping> MAP = Mapping.key(List.of("topic"));

  public static final Keys KEYS = Broker.KEYS.and(TOPICS, CLIENT_ID, MAP);

  private final Broker broker;
  private final List<String> topics;
  private final Optional<String> clientId;
  private final PayloadReader payloads;
  private volatile @Nullable MqttConnection lastConnection;

  public MqttFetcher(Section section) {
    broker = Broker.read(section);
    topics = section.require(TOPICS);
    clientId = section.find(CLIENT_ID).filter(id -> !id.isEmpty());
    payloads = new PayloadReader(Mapping.read(section, MAP).orElse(null));
  }

  @Override
  public EventTypes eventTypes() {
    return payloads.eventTypes();
  }

  @Override
  public Session open(Progress progress) throws InterruptedException {
    // The standard only obliges brokers to accept ids of up to 23 letters and digits.
    String id =
        clientId.orElse("lull" + progress.id().toString().replace("-", "").substring(0, 19));
    progress.belongsTo(broker + " " + id);
    MqttConnection previous = lastConnection;
    lastConnection = null;
    MqttConnection connection = MqttConnection.open(broker, id, progress, previous);
    lastConnection = connection;
    try {
      return new Subscriber(progress, connection, topics, payloads);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }
}
