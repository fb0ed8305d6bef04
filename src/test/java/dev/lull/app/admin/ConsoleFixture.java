package dev.lull.app.admin;

import static dev.lull.testing.Client.ADMIN_TOKEN;
import static dev.lull.testing.Client.event;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The console in a real browser. A class's tests share a gateway, so each has its own entities. */
abstract class ConsoleFixture {

  private static final String CONFIG =
      """
      sources:
        plain: {type: http}
        held:
          type: http
          coalesce:
            - {name: edits, match: e, strategy: debounce, window: 1h}
            - {name: keyed, match: keyless, strategy: debounce, window: 1h, key: data.absent}
            - {name: leading, match: leading, strategy: debounce, window: 1h, emit: first}
            - {name: shared, match: shared, strategy: batch, window: 1h, key: ""}
        charted:
          type: http
          coalesce:
            - {name: tens, match: e, strategy: batch, window: 1h, max_count: 10, key: entity_id}
        tried:
          type: http
          coalesce:
            - {name: slow, match: e, strategy: debounce, window: 1h}
        listed:
          type: http
          coalesce: {match: e, strategy: debounce, window: 1h}
        bulk:
          type: http
          coalesce: {match: e, strategy: batch, window: 1h, aggregation: collect}
        jobs:
          type: http
          watch:
            - {name: nightly, match: e, strategy: silence, window: "#{data.n}", release_as: job.missed}
        ticking: {type: mock, interval: 1h}
        orders: {type: http}
        invoices: {type: http}
      sinks:
        shipping:
          type: webhook
          url: "%1$s"
          sources: [orders]
          max_retries: 1
          headers: {X-Order: "#{entity_id}"}
        billing: {type: webhook, url: "%1$s", sources: [invoices]}
      """;

  /** The token of each role below admin is the role's name with "-token" after it. */
  private static final String TOKENS =
      "tokens: {wall: {token: monitor-token, role: monitor}, support: {token: viewer-token, role: viewer},"
          + " oncall: {token: operator-token, role: operator}}, ";

  @AutoClose static Browser browser;
  @AutoClose static Receiver receiver;
  @AutoClose static TestGateway gateway;

  @BeforeAll
  static void start() {
    browser = new Browser();
    receiver = new Receiver();
    gateway = TestGateway.start(config());
    String whole = TestGateway.complete(config(), gateway.port(), gateway.database());
    assertThat(gateway.reloadWhole(whole.replace("server: {", "server: {" + TOKENS)).status())
        .isEqualTo(200);
    browser.hurryRefreshes();
  }

  /** Each test starts as the admin, with a healthy receiver, whatever the one before it left. */
  @BeforeEach
  void reset() {
    receiver.behave(call -> 200);
    gateway.admin("POST", "/sinks/billing/resume", "");
    gateway.admin("POST", "/sinks/shipping/resume", "");
    gateway.admin("DELETE", "/sinks/shipping/dead", "");
    browser.setTimeZone("");
    browser.setWidth(0);
    // Loading the console afresh is slow, so one that is signed in to this gateway is kept.
    String signedIn =
        "location.origin === '%s' && document.querySelector('header') && sessionStorage.length === 1 && sessionStorage['lull/token']";
    if (!ADMIN_TOKEN.equals(browser.evaluate(signedIn.formatted(gateway.url())))) {
      keepToken(ADMIN_TOKEN);
    }
    browser.takeLog();
  }

  @AfterEach
  void browserLoggedNothing() {
    assertThat(browser.takeLog()).isEmpty();
  }

  static String config() {
    return CONFIG.formatted(receiver.url());
  }

  /** Stores the token from a page that runs no script, so that no refresh can race with it. */
  static void keepToken(String token) {
    browser.open(gateway.url() + "/console/icon.svg");
    browser.evaluate(
        "sessionStorage.clear(), sessionStorage.setItem('lull/token', '%s')".formatted(token));
  }

  /** Returns once the page that was shown has gone, so that no step can act on it. */
  static void visit(String route) {
    browser.pointAway();
    browser.evaluate("document.querySelector('main')?.replaceChildren()");
    browser.evaluate("history.replaceState(null, '', '#left')");
    browser.open(gateway.url() + "/#/" + route);
    browser.awaitCount("h1", 1);
  }

  static String events(String entity, int count) {
    return IntStream.rangeClosed(1, count).mapToObj(n -> event(entity, n)).collect(joining("\n"));
  }

  /** One event for each of so many entities, whose names are the prefix and a number. */
  static String entities(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(n -> event(prefix + n, n)).collect(joining());
  }
}
