package dev.lull.source.homeassistant;

import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.client.Tls;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.InvalidInputException;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@code home_assistant} source that has a {@code url}. */
public final class HomeAssistantFetcher implements Fetcher {

  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:ws|http)(?<rest>s?://(?:[a-zA-Z0-9.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?)(?<path>|/[\\w/.~-]*)");

  private static final Key<URI> URL =
      Key.of(
          "url",
          Kind.TEXT.map(HomeAssistantFetcher::socketUrl),
          "Home Assistant's address, such as ws://homeassistant.local:8123/api/websocket. With it, Lull connects by itself.");
  private static final Key<String> ACCESS_TOKEN =
      Key.of(
          "access_token",
          Kind.SECRET,
          "A long-lived access token. By default the variable HOME_ASSISTANT_TOKEN.");
  private static final Key<List<String>> ENTITY_IDS =
      Key.of(
          "entity_ids",
          Kind.TEXT.map(glob -> glob.strip().toLowerCase(Locale.ROOT)).oneOrMore(),
          "The entities to follow. * is any run of characters.");

  private static final Key<Double> THRESHOLD =
      Key.of(
              "location_threshold_meters",
              Kind.JSON.readBy(HomeAssistantFetcher::meters),
              "A geocoded location that has moved less far than this makes no event.")
          .orElse("0");

  public static final Keys KEYS = Keys.of(URL, ACCESS_TOKEN, ENTITY_IDS, THRESHOLD).and(Tls.KEYS);

  private final URI url;
  private final String token;
  private final List<String> entityIds;
  private final double thresholdMeters;
  private final Tls tls;
  private @Nullable HttpClient client;

  public HomeAssistantFetcher(Section section) {
    url = section.require(URL);
    token =
        section
            .find(ACCESS_TOKEN)
            .or(() -> section.variable("HOME_ASSISTANT_TOKEN").filter(text -> !text.isBlank()))
            .orElseGet(() -> section.require(ACCESS_TOKEN))
            .strip();
    entityIds = section.require(ENTITY_IDS);
    thresholdMeters = section.require(THRESHOLD);
    tls = Tls.read(section);
  }

  @Override
  public EventTypes eventTypes() {
    return EntityState.EVENT_TYPES;
  }

  @Override
  public synchronized Session open(Progress progress) {
    progress.belongsTo(url.getHost() + ":" + url.getPort() + url.getRawPath());
    Entities entities = new Entities(progress, entityIds, thresholdMeters);
    if (client == null) {
      client = HttpClient.newBuilder().sslContext(tls.context()).build();
    }
    return new HomeAssistantSession(
        new JsonSocket(client, url, progress.newInbox()), token, progress, entities);
  }

  @Override
  public String unwrittenSettings() {
    return token;
  }

  private static double meters(Setting setting) {
    if (!setting.text().matches("\\d{1,8}(\\.\\d*)?")) {
      throw setting.error("expected a number of meters, or 0 for no threshold");
    }
    return Double.parseDouble(setting.text());
  }

  /** Parses {@code url}, which may also be the address of Home Assistant's front page. */
  private static URI socketUrl(String text) {
    Matcher parts = ADDRESS.matcher(text.strip());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "expected a URL such as ws://homeassistant.local:8123/api/websocket, with no login, and no underscore in its host");
    }
    String path = parts.group("path").replaceFirst("/+$", "");
    return URI.create("ws" + parts.group("rest") + (path.isEmpty() ? "/api/websocket" : path));
  }
}
