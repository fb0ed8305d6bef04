package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.lull.config.Key;
import dev.lull.config.Keys;
import dev.lull.config.Kind;
import dev.lull.config.Section;
import dev.lull.http.client.Tls;
import dev.lull.source.Mapping;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.ServerUrl;
import dev.lull.text.InvalidInputException;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/** An {@code mqtt} source. */
public final class MqttFetcher implements Fetcher {

  private static final Key<URI> URL =
      Key.of(
              "url",
              Kind.TEXT.map(text -> ServerUrl.parse(text, "mqtt", "mqtts")),
              "The broker, such as mqtt://localhost:1883, or mqtts:// for TLS.")
          .required();
  private static final Key<List<MqttTopicFilter>> TOPICS =
      Key.of(
              "topics",
              Kind.TEXT.map(MqttFetcher::filter).oneOrMore(),
              "Topic filters, in which + is one level and a final # is any number.")
          .required();
  private static final Key<String> USERNAME = Key.of("username", Kind.TEXT, "Who logs in.");
  private static final Key<String> PASSWORD = Key.of("password", Kind.SECRET, "Their password.");
  private static final Key<String> CLIENT_ID =
      Key.of(
          "client_id",
          Kind.TEXT,
          "The name of the session at the broker. By default one that is kept in the database.");
  private static final Key<Mapping> MAP = Mapping.key(List.of("topic"));

  public static final Keys KEYS =
      Keys.of(URL, TOPICS, USERNAME, PASSWORD, CLIENT_ID, MAP).and(Tls.KEYS);

  private final Broker broker;
  private final List<String> topics;
  private final Optional<String> clientId;
  private final Payloads payloads;

  public MqttFetcher(Section section) {
    broker = broker(section);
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

  private static Broker broker(Section section) {
    URI url = section.require(URL);
    String[] login = url.getUserInfo() == null ? new String[0] : url.getUserInfo().split(":", 2);
    Broker broker =
        new Broker(
            url,
            section.find(USERNAME).orElse(login.length > 0 ? login[0] : null),
            section.find(PASSWORD).orElse(login.length > 1 ? login[1] : null),
            Tls.read(section));
    if (url.getPath().length() > 1) {
      throw section.error(URL, "has a path; topics go in \"topics\"");
    }
    if (broker.password() != null && broker.username() == null) {
      throw section.error(PASSWORD, "needs a username");
    }
    if (!broker.isSecure() && !broker.tls().equals(Tls.SYSTEM)) {
      throw section.error(URL, "must start with mqtts:// for certificates to be used");
    }
    return broker;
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
