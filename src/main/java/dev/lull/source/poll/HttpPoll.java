package dev.lull.source.poll;

import dev.lull.source.Mapping;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.RequestTemplate;
import dev.lull.support.http.client.SuccessWhen;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An {@code http_poll} source. */
public final class HttpPoll implements Fetcher {

  static final String DEFAULT_TYPE = "http_poll.item";

  private static final List<String> RESPONSE = List.of("body", "headers", "cursor", "page");
  private static final Pattern USES_PAGE = Pattern.compile("#\\{.*\\bpage\\b|[#$]root");

  private static final Key<Duration> POLL_INTERVAL =
      Key.of("poll_interval", Kind.POSITIVE_DURATION, "The time between polls.").orElse("1m");
  private static final Key<Duration> TIMEOUT =
      Key.of("timeout", Kind.POSITIVE_DURATION, "How long a request may take.").orElse("30s");
  private static final Key<Expression> CURSOR =
      Key.of(
          "cursor",
          Kind.expression(RESPONSE),
          "A value of the response to keep. It is \"cursor\" in the next request's templates.");
  private static final Key<Expression> NEXT =
      Key.of(
          "next",
          Kind.expression(RESPONSE),
          "The next page's URL, or null after the last. By default the Link header's.");
  private static final Key<Expression> PAGE =
      Key.of(
          "page",
          Kind.expression(RESPONSE),
          "A value of the response with which to ask again, as \"page\" in the templates, or null after the last page.");
  private static final Key<Mapping> MAP = Mapping.key(List.of("headers", "cursor", "page"));

  public static final Keys KEYS =
      RequestTemplate.KEYS
          .and(POLL_INTERVAL, TIMEOUT, CURSOR, NEXT, PAGE, SuccessWhen.KEY, MAP)
          .and(HttpClient.KEYS);

  final RequestTemplate request;
  final HttpClient client;
  final Duration interval;
  final Optional<Expression> cursor;
  final Optional<Expression> next;
  final Optional<Expression> page;
  final SuccessWhen successWhen;
  final Optional<Mapping> mapping;

  /** A digest of the settings that give a cursor its meaning. */
  final String query;

  /**
   * A digest of all settings, since an unchanged page may give other events under other settings.
   */
  final String fingerprint;

  /** The URL without its login and query. Another one starts the source afresh. */
  private final String list;

  public HttpPoll(Section section) {
    List<String> names = section.has(PAGE) ? List.of("cursor", "page") : List.of("cursor");
    request = new RequestTemplate(section, Vocabulary.of(names), "GET");
    client = HttpClient.read(section, section.require(TIMEOUT));
    interval = section.require(POLL_INTERVAL);
    cursor = section.find(CURSOR);
    next = section.find(NEXT);
    page = section.find(PAGE);
    successWhen = new SuccessWhen(section, names);
    mapping = Mapping.read(section, MAP);
    checkPage(section);
    String url = section.require(RequestTemplate.URL).text();
    query =
        Text.fingerprint(
                url.replaceFirst("(//[^/:@]*):[^/@]*@", "$1@"),
                cursor.map(Expression::toString).orElse("") + page.map(it -> "\n" + it).orElse(""),
                Stream.of("method", "payload", "oauth2")
                    .map(name -> written(section, name))
                    .toList()
                    .toString())
            .toString();
    fingerprint = section.fingerprint();
    list = url.replaceFirst("//[^/]*@", "//").replaceFirst("\\?.*", "");
  }

  @Override
  public EventTypes eventTypes() {
    return mapping.filter(map -> map.sets(Mapping.Field.EVENT_TYPE)).isPresent()
        ? EventTypes.ANY
        : EventTypes.of(DEFAULT_TYPE);
  }

  @Override
  public Session open(Progress progress) {
    progress.belongsTo(list);
    return new Poller(this, progress);
  }

  /** Whether the way to the next page may change while a page's body, and so its ETag, does not. */
  boolean pagesByHeaders() {
    return page.or(() -> next).filter(expression -> expression.uses("headers")).isPresent();
  }

  private void checkPage(Section section) {
    if (page.isPresent() && next.isPresent()) {
      throw section.error(
          PAGE, "cannot go with next; use next for a URL, and page for anything else");
    }
    boolean isUsed =
        RequestTemplate.KEYS.all().stream()
            .flatMap(key -> section.setting(key).stream())
            .anyMatch(template -> USES_PAGE.matcher(template.json().toString()).find());
    if (page.isPresent() && !isUsed) {
      throw section.error(PAGE, "has no effect; write #{page} in url, headers or payload");
    }
  }

  /** The pause after a failure that only a person can correct, or that a rate limit caused. */
  Duration longPause() {
    return Times.shorter(interval, FetchException.PAUSE_FOR_OPERATOR);
  }

  /** A setting's digest. Of {@code oauth2} only the account counts, since its secret may rotate. */
  private static String written(Section section, String name) {
    return KEYS.all().stream()
        .filter(key -> key.name().equals(name))
        .findFirst()
        .flatMap(section::setting)
        .map(value -> name.equals("oauth2") ? value.entries().get("client_id") : value)
        .map(Setting::fingerprint)
        .orElse("");
  }
}
