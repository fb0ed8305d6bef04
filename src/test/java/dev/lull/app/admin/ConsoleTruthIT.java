package dev.lull.app.admin;

import static dev.lull.testing.Client.ADMIN_TOKEN;
import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.database.Connector;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the console says is so, and it does only what it said and what the role may. */
class ConsoleTruthIT extends ConsoleFixture {

  @Test
  void cancellingSparesWindowsThatOpenAfterTheCountAndUsesTheFilterOnTheScreen() {
    gateway.ingest("bulk", entities("counted", 3));
    gateway.ingest("held", event("unfiltered", 1));
    visit("windows");
    browser.evaluate("document.querySelector('[name=source]').value = 'bulk'");

    browser.click("Cancel all");
    browser.awaitText("dialog", "Cancel 3 windows?", "source “bulk”");
    gateway.ingest("bulk", entities("later", 2));
    browser.answer("Cancel 3 windows");

    browser.awaitText(".notices", "Cancelled 3 windows.");
    assertThat(each(gateway.items("/pending?source=bulk"), "entity_id"))
        .containsExactlyInAnyOrder("later0", "later1");
    keepToken("viewer-token");
    visit("audit?action=cancel");
    browser.awaitText("tbody tr:first-child", "admin", "cancel", "3");
  }

  @Test
  void deadLettersShowTheirRequestAndWholeAnswerAndOnlyThoseCountedAreDiscarded() {
    String explanation = "The order has no address. ".repeat(30) + "The end.";
    receiver.behave(call -> call.reply(422, explanation));
    gateway.ingest("orders", event("refused", 1));
    visit("sink?name=shipping");
    browser.awaitText("[aria-label=State]", "failing", "1 dead letter");
    browser.click("Request and answer");
    browser.awaitText("dialog", "POST " + receiver.url(), "X-Order: refused", explanation);

    visit("dead?sink=shipping");
    browser.click("Discard all");
    browser.awaitText("dialog", "Discard 1 dead letter?");
    gateway.ingest("orders", event("spared", 1));
    Wait.until(() -> assertThat(gateway.items("/sinks/shipping/dead")).hasSize(2));
    browser.answer("Discard 1 dead letter");
    browser.awaitText(".notices", "Discarded 1 dead letter.");

    gateway.admin("POST", "/sinks/shipping/pause", "");
    browser.click("Retry");
    browser.awaitText(".notices", "Queued 1", "is paused");
    browser.awaitText("main", "No dead letters");
    assertThat(browser.texts("main button")).isEmpty();
    receiver.behave(call -> 200);
  }

  @Test
  void aSinkThatLeftTheFileWhileFailingIsNotAbsentSinceTheFailure() {
    String state =
        """
        import('/console/parts/sink-badges.js').then(({sinkState}) => {
          const box = document.createElement('div');
          box.append(...sinkState({state: 'absent', failing_since: '2020-01-01T10:00:00Z'}).filter(Boolean));
          return box.textContent;
        })""";

    assertThat(browser.evaluate(state)).asString().startsWith("absentFailing since");
  }

  @Test
  void aStuckWindowIsShownWithItsActionsWhateverTheFilter() throws SQLException {
    gateway.ingest("held", event("jammed", 1));
    try (Connection operator = Connector.asOperator(gateway.database())) {
      gateway.sql(
          "UPDATE pending_events SET flush_at = now() + '300ms', wake_at = now() WHERE entity_id = 'jammed'");
      operator
          .createStatement()
          .execute("BEGIN; SELECT FROM pending_events WHERE entity_id = 'jammed' FOR UPDATE");
      visit("windows?source=bulk");

      browser.awaitText("main", "has locked its row");
      browser.awaitText("[aria-label=Stuck]", "jammed", "Cancel");
    }
    gateway.awaitEvents("entity_id=jammed", 1);
  }

  @Test
  void aTimelineCountsWhatWasSentAndAWindowSaysWhatItWillDo() {
    String leading = json("{'event_type':'leading','entity_id':'led'}");
    String identified = json("{'event_type':'leading','entity_id':'led','event_id':'twice'}");
    gateway.ingest("held", leading.repeat(4) + identified);
    gateway.ingest("held", identified);
    visit("find?id=led");

    browser.awaitText("[aria-label=Timeline]", "5 events in, 1 out", "1 sent again");
    browser.click("View");
    browser.awaitText("dialog", "would release nothing");
  }

  @Test
  void anEventInASharedWindowIsFoundWithThatWindow() {
    gateway.ingest("held", json("{'event_type':'shared','entity_id':'one','event_id':'early'}"));
    gateway.ingest("held", json("{'event_type':'shared','entity_id':'other'}").repeat(3));

    for (String id : List.of("early", "one")) {
      visit("find?id=" + id);
      browser.awaitText("[aria-label='Held in an open window']", "shared", "Flush");
    }
    browser.awaitText("[aria-label=Timeline]", "1 event in, 0 out");
  }

  @Test
  void theRowUnderThePointerStaysWhileTheTableAboveItGrows() {
    gateway.ingest("plain", event("pointed", 1));
    visit("find?id=pointed");
    browser.awaitText("[aria-label=Timeline]", "1 event in");
    browser.awaitCount("[aria-label=Released] tbody tr", 1);
    String top =
        "Math.round(document.querySelector('[aria-label=Released] tbody tr').getBoundingClientRect().top)";
    browser.pointAtFirst("[aria-label=Released] tbody tr");
    long before = (Long) browser.evaluate(top);

    gateway.ingest("plain", events("pointed", 3));

    browser.awaitCount("[aria-label=History] tbody tr", 4);
    browser.awaitText("[aria-label=Released]", "3 new rows");
    assertThat((Long) browser.evaluate(top)).isBetween(before - 1, before + 1);
  }

  @Test
  void theOverviewCountsOnlyClosedWindowsAndWarnsOfRefusals() {
    gateway.ingest("charted", events("closed", 10) + entities("waiting", 10));
    gateway.post("/ingest/plain", "{}");
    visit("?minutes=2");

    browser.awaitText("[data-key='charted/tens']", "20 in → 1 out", "90%");
    browser.awaitText(".concerns", "1 source refused requests");
  }

  @Test
  void quickClicksOnNextAllCountAndEndAtTheTopOfTheLastPage() {
    gateway.ingest("plain", events("pages", 150));
    visit("released?entity_id=+pages+");
    browser.awaitCount("tbody tr", 50);

    browser.evaluate(
        "scrollTo(0, 1e5), [1, 2, 3].forEach(detail => [...document.querySelectorAll('.pager button')].at(-1)"
            + ".dispatchEvent(new MouseEvent('click', {bubbles: true, detail})))");

    browser.awaitText("main", "Page 3", "{\"n\":50}");
    browser.awaitCount("[aria-disabled=true]", 2);
    assertThat(
            browser.evaluate("document.querySelector('tbody tr').getBoundingClientRect().top > 0"))
        .isEqualTo(true);
  }

  @Test
  void searchFindsAnEventByNumberAndEverySourceOfAnEntity() {
    gateway.ingest(
        "invoices",
        json(
            "{'event_type':'e','entity_id':'busy','occurred_at':'2020-05-01T12:00:00Z','meta':{'coalesced_count':777}}"));
    String number = gateway.events("entity_id=busy").get(0).at("id").asText();
    gateway.ingest("plain", events("busy", 100));

    visit("find?id=busy");
    browser.awaitText("[aria-label=History]", "Erase from invoices", "Erase from plain");
    browser.type("id", "#" + number + "\n");
    browser.awaitText("[aria-label^='Event #']", "invoices");
    assertThat(browser.texts("[aria-label^='Event #'] td.number")).containsExactly("1");
    browser.click("#" + number);
    browser.awaitText(".steps", "2020", "as a single event");
  }

  @Test
  void aReplayThatFailsKeepsItsInputAndOffersRecentSpans() {
    gateway.ingest("invoices", event("replayed", 1));
    visit("sink?name=billing");
    browser.click("Replay");
    browser.type("from_id", "99999999");

    browser.click("Replay events");
    browser.awaitText("dialog [role=alert]", "nothing to replay");
    assertThat(browser.evaluate("document.querySelector('[name=from_id]').value"))
        .isEqualTo("99999999");

    browser.click("The last 5 minutes");
    browser.awaitText("dialog", "This would replay");
    browser.answer("Replay events");
    browser.awaitText(".notices", "Replaying");
  }

  @Test
  void thePlaygroundTakesPastedRulesAndSaysWhatIsWrong() {
    gateway.ingest("tried", events("tried", 6));
    visit("playground?source=tried");
    browser.awaitText(".report", "Events in\n6");

    browser.type(
        "rules", "    coalesce:\n      - {name: ten, match: e, strategy: batch, window: 10s}");
    browser.click("Simulate");
    browser.awaitText(".report", "ten", "The sample is too short");

    String rule = "- {match: e, strategy: batch, window: 1s, when: '(data.a > 1'}";
    browser.type("rules", "#\n".repeat(43) + rule + "\n#".repeat(40));
    browser.evaluate("document.querySelector('[name=rules]').scrollTop = 0");
    browser.click("Simulate");
    browser.awaitText("#error", "Line 44", "a closing ) is missing");
    Number scrolled = (Number) browser.evaluate("document.querySelector('[name=rules]').scrollTop");
    assertThat(scrolled.doubleValue() / 20).as("the first line shown").isBetween(31.0, 43.0);
    assertThat(browser.takeLog()).singleElement().asString().contains("400");
  }

  @ParameterizedTest
  @CsvSource({"monitor, '', ''", "viewer, '', View", "operator, 'Poll now', View Flush Cancel"})
  void aRoleIsOfferedOnlyWhatItMayDo(String role, String ofSources, String ofWindows) {
    gateway.ingest("held", event("role", 1));
    keepToken(role + "-token");
    visit("?minutes=2");
    browser.awaitText("main", "Events in");
    assertThat(browser.texts("header nav a").contains("Events")).isEqualTo(!role.equals("monitor"));

    visit("sources");
    browser.awaitText("tbody", "ticking");
    assertThat(String.join(" ", browser.texts("[data-key=ticking] button"))).isEqualTo(ofSources);

    visit("windows?entity_id=role");
    browser.awaitText("main", role.equals("monitor") ? "Not for this role" : "edits");
    assertThat(String.join(" ", browser.texts("tbody button"))).isEqualTo(ofWindows);
  }

  @Test
  void itWorksUnderAPrefixBehindNginxWithTheLiveStream(@TempDir Path folder) throws IOException {
    String nginx = Program.require("nginx");
    int port = Ports.free();
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        daemon off; master_process off; pid nginx.pid; events {}
        http {
          access_log off;
          client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
          server {
            listen 127.0.0.1:%d;
            location /tools/lull/ { proxy_pass %s/; }
          }
        }
        """
            .formatted(port, gateway.url()));
    try (Program proxy =
        new Program(folder, nginx, "-p", folder + "/", "-c", "nginx.conf", "-e", "stderr")) {
      Client outside = new Client(port);
      Wait.until(() -> assertThat(outside.get("/tools/lull/").status()).isEqualTo(200));
      browser.open(outside.url() + "/tools/lull#/live");
      browser.type("token", ADMIN_TOKEN + "\n");
      browser.awaitText(".toolbar", "Live");

      gateway.ingest("plain", event("proxied", 1));

      browser.awaitText("tbody", "proxied");
      keepToken(ADMIN_TOKEN);
    }
  }
}
