package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.lull.config.Key;
import dev.lull.config.Keys;
import dev.lull.config.Kind;
import dev.lull.config.Section;
import dev.lull.source.Mapping;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.text.InvalidInputException;
import java.util.List;
import java.util.Optional;

/** An {@code mqtt} source. */
public final class MqttFetcher implements Fetcher {

  private static final Key<List<MqttTopicFilter>> TOPICS =
      Key.of(
              "topics",
              Kind.TEXT.map(MqttFetcher::filter).oneOrMore(),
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
  private final Payloads payloads;

  public MqttFetcher(Section section) {
    broker = Broker.read(section);
    topics = withoutCovered(section.require(TOPICS));
    clientId = section.find(CLIENT_ID).filter(id -> !id.isEmpty());
    payloads = new Payloads(section.find(MAP).orElse(null));
  }

  @Override
  public Session open(Progress progress) throws InterruptedException {
    // Every broker must take 23 letters and digits, and need take no more.
    String id =
        clientId.orElse("lull" + progress.id().toString().replace("-", "").substring(0, 19));
    progress.belongsTo(broker + " " + id);
    Connection connection = Connection.open(broker, id);
    try {
      return new Subscriber(progress, connection, topics, payloads);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private static MqttTopicFilter filter(String text) {
    try {
      return MqttTopicFilter.of(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "is not a topic filter: + stands for one whole level, and # for all the rest");
    }
  }

  /** A broker may send a message once for each filter that matches it. */
  private static List<String> withoutCovered(List<MqttTopicFilter> filters) {
    return filters.stream()
        .distinct()
        .filter(filter -> filters.stream().noneMatch(other -> covers(other, filter)))
        .map(MqttTopicFilter::toString)
        .toList();
  }

  /** A leading wildcard does not reach topics that start with "$", and a share gets only some. */
  private static boolean covers(MqttTopicFilter wide, MqttTopicFilter narrow) {
    return !wide.isShared()
        && !narrow.toString().startsWith("$")
        && wide.matches(narrow)
        && !narrow.matches(wide);
  }
}
