package dev.lull.app.admin;

import static dev.lull.testing.Client.ADMIN_TOKEN;
import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Each page of the console does its job. */
class ConsoleIT extends ConsoleFixture {

  @Test
  void onlyTheRightTokenSignsIn() {
    visit("");
    browser.click("Sign out");
    browser.awaitText("main", "server.admin_token", "admin-token");
    assertThat(browser.evaluate("sessionStorage.length")).isEqualTo(0L);

    browser.type("token", "wrong\n");
    browser.awaitText("[role=alert]", "refused that token");
    assertThat(browser.takeLog()).singleElement().asString().contains("401");

    signIn();
    browser.reload();
    browser.awaitText("header", "1 node");
    assertThat(browser.evaluate("document.cookie + localStorage.length")).isEqualTo("0");
  }

  @Test
  void tokenThatStopsWorkingLeadsBackToSignIn() {
    keepToken("rotated");
    browser.open(gateway.url());

    browser.awaitText("[role=alert]", "no longer accepts");
    assertThat(browser.takeLog()).allMatch(line -> line.contains("401"));
  }

  @Test
  void overviewChartsEachRule() {
    gateway.ingest("charted", events("charted", 20));
    gateway.ingest("charted", json("{'event_type':'e'}").repeat(20));
    visit("?minutes=2");

    browser.awaitText("[data-key='charted/tens']", "40 in → 2 out, 20 rejected", "90%");
    browser.awaitCount("[data-key='charted/tens'] svg polyline", 3);
    browser.awaitText(".health", "billing", "shipping");
  }

  @Test
  void searchTellsEachFateAndErases() {
    gateway.ingest("held", json("{'event_type':'e','entity_id':'sought','event_id':'folded'}"));
    gateway.ingest("held", event("sought", 2));
    gateway.ingest("held", json("{'event_type':'keyless','entity_id':'sought'}"));
    gateway.ingest("plain", event("sought", 3));
    visit("");

    browser.type("id", "sought\n");
    browser.awaitText("[aria-label='Held in an open window'] tbody", "sought", "edits");
    browser.awaitText("[aria-label=Released] tbody", "{\"n\":3}");
    browser.awaitText("[aria-label=Rejected] tbody", "keyed", "data.absent");

    browser.type("id", "folded\n");
    browser.awaitText("[aria-label=History] tbody", "waiting", "edits");
    gateway.admin("POST", "/pending/flush", json("{'matching':{'entity_id':'sought'}}"));
    browser.awaitText("[aria-label=History] tbody", "folded");

    browser.type("id", "sought\n");
    browser.awaitText("[aria-label=Timeline]", "held · edits", "2 events in, 1 out");
    browser.click("Erase from held");
    browser.answer("Erase");
    browser.awaitText(".notices", "Erased");
    assertThat(each(gateway.events("entity_id=sought"), "source", "name")).containsExactly("plain");
  }

  @Test
  void flushedWindowIsReleasedAndHasAJourney() {
    gateway.ingest("held", events("flushed", 3));
    visit("windows?entity_id=flushed");
    browser.awaitText("[role=timer]", "59m");

    browser.click("Flush");
    browser.awaitText("main", "No open window fits");

    visit("event?id=" + gateway.awaitEvents("entity_id=flushed", 1).get(0).at("id"));
    browser.awaitText(".steps", "First seen", "Last seen", "3 events", "Released");
    browser.awaitText("[data-key=shipping]", "not matched");
  }

  @Test
  void allMatchingWindowsAreFlushedWithACountBeforeAndAfter() {
    gateway.ingest(
        "bulk", IntStream.range(0, 60).mapToObj(n -> events("b" + n, 2)).collect(joining()));
    gateway.ingest("held", event("spared", 1));
    visit("windows?source=bulk");
    browser.click("View");
    browser.awaitText("dialog", "2 events would release", "\"n\": 1", "\"n\": 2");
    browser.answer("Close");

    browser.click("Flush all that match");
    browser.answer("Flush 60 windows");

    browser.awaitText(".notices", "Flushed 60 windows.");
    assertThat(gateway.items("/pending?entity_id=spared")).hasSize(1);
  }

  @Test
  void sourcesShowTheirStateAndRefusalsAndPollWhenAsked() {
    gateway.awaitEvents("source=ticking", 1);
    gateway.post("/ingest/plain", "<b id=planted>");
    visit("sources");
    browser.awaitText("[data-key=ticking]", "polling");
    browser.awaitText("[aria-label='Refused requests'] tbody", "400", "<b id=planted>");

    browser.click("Poll now");

    gateway.awaitEvents("source=ticking", 2);
  }

  @Test
  void aFailingSinkShowsItsAttemptsAndItsEventCanBeSkipped() {
    receiver.behave(call -> 502);
    gateway.ingest("invoices", event("stuck", 1));
    visit("sink?name=billing");
    browser.awaitText("[aria-label='Recent attempts'] tbody", "failed", "502");

    visit("event?id=" + gateway.events("entity_id=stuck").get(0).at("id"));
    browser.awaitText("[data-key=billing] .attempts", "502");
    browser.click("Skip");
    browser.answer("Skip event");

    browser.awaitText("[data-key=billing]", "dead");
    receiver.behave(call -> 200);
    gateway.ingest("invoices", event("stuck", 2));
    gateway.awaitDrained("billing");
  }

  @Test
  void aQuarantinedWindowIsAnnouncedAndRetried() {
    gateway.ingest("held", event("aside", 1));
    gateway.quarantine("aside");
    visit("");

    browser.click("1 window quarantined");
    browser.awaitText("tbody", "aside", "out of memory");
    browser.click("Retry all");
    browser.answer("Retry 1 window");

    browser.awaitText(".notices", "Retried 1 window.");
    gateway.awaitEvents("entity_id=aside", 1);
  }

  @Test
  void cancelAsksFirst() {
    gateway.ingest("held", event("cancelled", 1));
    visit("windows");
    browser.type("entity_id", "cancelled\n");
    browser.awaitText(".filters", "Clear");

    browser.click("Cancel");
    browser.answer("Keep");
    assertThat(gateway.items("/pending?entity_id=cancelled")).hasSize(1);

    browser.click("Cancel");
    browser.answer("Discard events");
    browser.awaitText("main", "No open window fits");
    assertThat(gateway.events("entity_id=cancelled")).isEmpty();
  }

  @Test
  void liveStreamIsBoundedAndResumesAfterAPause() {
    visit("live");
    browser.awaitText(".toolbar", "Live");
    gateway.ingest("plain", events("streamed", 300));
    browser.awaitText("tbody tr:first-child", "{\"n\":300}");
    browser.awaitCount("tbody tr", 100);

    browser.click("Pause");
    gateway.ingest("plain", event("meanwhile", 1));
    browser.awaitText(".toolbar", "Paused");
    browser.click("Resume");

    browser.awaitText("tbody tr:first-child", "meanwhile");
    browser.awaitText("tbody tr:nth-child(2)", "{\"n\":300}");
  }

  @Test
  void searchPagesBothWays() {
    gateway.ingest("plain", events("paged", 60));
    visit("released?entity_id=paged");
    browser.awaitCount("tbody tr", 50);

    browser.click("Next");
    browser.awaitCount("tbody tr", 10);
    browser.awaitText("tbody tr:first-child", "{\"n\":10}");

    browser.click("Previous");
    browser.awaitText("tbody tr:first-child", "{\"n\":60}");
  }

  @Test
  void aLinkKeepsItsPageAndItsTimesInAnotherZone() {
    gateway.ingest("plain", events("linked", 60));
    String released = gateway.events("entity_id=linked").get(0).at("created_at").asText();
    Instant since = Instant.parse(released).truncatedTo(ChronoUnit.SECONDS);
    browser.setTimeZone("Asia/Tokyo");
    visit("released?entity_id=linked&since=" + since);
    browser.click("Filter");
    browser.awaitCount("tbody tr", 50);
    browser.click("Next");
    browser.awaitCount("tbody tr", 10);

    browser.setTimeZone("America/Denver");
    browser.reload();

    browser.awaitText("main", "Page 2", "{\"n\":10}");
    browser.awaitCount("tbody tr", 10);
    assertThat(
            LocalDateTime.parse(
                (String) browser.evaluate("document.querySelector('[name=since]').value")))
        .isEqualTo(LocalDateTime.ofInstant(since, ZoneId.of("America/Denver")));
    // The page's date formats keep the zone that it was loaded in.
    keepToken(ADMIN_TOKEN);
  }

  @Test
  void rowsHoldStillUnderThePointer() {
    gateway.ingest("listed", event("first", 1));
    gateway.ingest("listed", event("second", 1));
    visit("windows?source=listed");
    browser.awaitCount("tbody tr", 2);

    browser.doubleClick("Flush", () -> browser.awaitText("tr.gone", "first"));
    gateway.ingest("listed", event("third", 1));

    browser.awaitText(".steady", "1 new row");
    assertThat(browser.texts("tbody td:first-child code")).containsExactly("first", "second");
    assertThat(each(gateway.events("source=listed"), "entity_id")).containsExactly("first");
    browser.pointAway();
    Wait.until(
        () ->
            assertThat(browser.texts("tbody td:first-child code"))
                .containsExactly("second", "third"));
  }

  @Test
  void aDoubleClickOnPauseDoesNotResumeAndTheFocusStays() {
    visit("sinks");

    browser.doubleClick("Pause", () -> browser.awaitText("[data-key=billing]", "Resume"));
    assertThat(gateway.sink("billing").at("state").asText()).isEqualTo("paused");

    browser.press(Keys.ENTER);
    browser.awaitText("[data-key=billing]", "active");
    assertThat(browser.evaluate("document.activeElement.innerText")).isEqualTo("Pause");
  }

  @Test
  void theLiveViewSaysSoWhenTheGatewayStops() {
    try (TestGateway other = gateway.startAnother(config())) {
      browser.open(other.url() + "/#/live");
      browser.type("token", ADMIN_TOKEN + "\n");
      browser.awaitText(".toolbar", "Live");
    }

    browser.awaitText(".toolbar", "Reconnecting");
    browser.awaitText("header", "Not connected");
    keepToken(ADMIN_TOKEN);
    browser.takeLog();
  }

  @Test
  void everyPageFitsAPhoneAndTheNarrowestScreenWithTables() {
    String word = "long".repeat(200);
    gateway.ingest("held", event(word, 1));
    gateway.ingest("plain", json("{'event_type':'%1$s','entity_id':'%1$s'}", word));
    String journey = "event?id=" + gateway.events("entity_id=" + word).get(0).at("id");
    String cutOff =
        "[...document.querySelectorAll('html, nav, .table')].filter(e => e.scrollWidth > e.clientWidth).length";
    for (String route :
        List.of(
            "",
            "windows",
            "watches",
            "audit",
            "live",
            "released",
            "rejected",
            journey,
            "sources",
            "sinks",
            "nodes",
            "playground")) {
      visit(route);
      Wait.until(() -> assertThat(browser.texts("main").get(0)).doesNotContain("Loading"));
      for (int width : List.of(360, 860)) {
        browser.setWidth(width);
        assertThat(browser.evaluate(cutOff)).as("%s at %d", route, width).isEqualTo(0L);
      }
    }
  }

  @Test
  void deadLettersAreRetriedOrDiscarded() {
    receiver.behave(call -> 500);
    gateway.ingest("orders", event("unwanted", 1) + "\n" + event("wanted", 2));
    Wait.until(() -> assertThat(gateway.items("/sinks/shipping/dead")).hasSize(2));
    receiver.behave(call -> 200);
    gateway.ingest("orders", event("wanted", 3));
    gateway.awaitDrained("shipping");
    visit("dead?sink=shipping");
    browser.awaitText("tbody", "500");

    browser.click("Retry all");
    browser.awaitText("dialog", "For 1 of them, a newer event");
    browser.answer("Not now");
    browser.click("Retry");
    browser.awaitText("dialog", "A newer event");
    browser.answer("Retry anyway");
    Wait.until(() -> assertThat(delivered("wanted")).isEqualTo(2));
    browser.click("Discard all");
    browser.awaitText("dialog", "Discard 1 dead letter?");
    browser.answer("Discard 1 dead letter");

    browser.awaitText("main", "No dead letters");
    browser.awaitText(".notices", "Discarded 1 dead letter.");
    assertThat(delivered("unwanted")).isZero();
  }

  @Test
  void sinkIsPausedResumedAndReplayed() {
    visit("sinks");
    browser.click("Pause");
    browser.awaitText("[data-key=billing]", "paused");
    gateway.ingest("invoices", event("invoice", 1));

    browser.click("Resume");
    gateway.awaitDrained("billing");
    browser.click("Replay");
    browser.type("from_id", gateway.events("entity_id=invoice").get(0).at("id").asText());
    browser.awaitText("dialog", "This would replay");
    browser.answer("Replay events");

    Wait.until(() -> assertThat(delivered("invoice")).isEqualTo(2));
  }

  @Test
  void playgroundComparesRulesAndShowsTheirErrors() {
    gateway.ingest("tried", events("tried", 6));
    visit("playground?source=tried");
    browser.awaitText("[data-key=slow]", "6 → 1");

    browser.type("rules", "- {name: slow, match: e, strategy: batch, window: 1h, max_count: 2}");
    browser.click("Simulate");
    browser.awaitText("[data-key=slow]", "6 → 1", "6 → 3");
    browser.awaitText(".timelines", "6 in, 3 out");

    visit("playground?source=tried");
    browser.awaitText(".report", "Events in\n6", "6 → 3");
    browser.click("Copy");
    browser.awaitText(".notices", "Copied");

    browser.type(
        "events", json("{'event_type':'e','entity_id':'pasted','occurred_at':1800000000}"));
    browser.click("Simulate");
    browser.awaitText(".timelines", "pasted", "1 in, 1 out");

    browser.type("rules", "- match: e\n  strategy: debounse\n  window: 1s");
    browser.click("Simulate");
    browser.awaitText("#error", "Line 2", "debounce");
    assertThat(browser.takeLog()).singleElement().asString().contains("400");
  }

  @Test
  void watchesShowWhatIsSilentAndHowItCameToBe() {
    gateway.ingest("jobs", event("mute", 0.05) + event("lively", 3600));
    visit("watches");
    browser.awaitText("[data-key='jobs/nightly']", "1 silent", "1 key waiting");
    browser.awaitText("[aria-label=Waiting] tbody", "lively", "in 59m");

    browser.click("mute");
    browser.awaitText("[aria-label=Timeline]", "jobs · nightly\n1 event out");
    browser.awaitText("[aria-label=History]", "job.missed");
    visit("playground?source=jobs");
    browser.awaitText("[aria-label='By watch'] tbody", "nightly", "2");

    visit("watches?key=mute");
    browser.click("Cancel");
    browser.answer("Stop watching");
    browser.awaitText("[data-key='jobs/nightly']", "None silent");
  }

  @Test
  void markupStaysText() {
    String markup = "<img id=planted src=x onerror=alert(1)>";
    String marked =
        json(
            "{'event_type':'e','entity_id':'%1$s','event_id':'%1$s','data':{'%1$s':'%1$s'}}",
            markup);
    gateway.ingest("held", marked);
    gateway.ingest("plain", marked);
    visit("");

    browser.type("id", markup + "\n");
    browser.awaitText("[aria-label=Released] tbody", markup);
    browser.click("View");
    browser.awaitText("dialog .payload", markup);
    assertThat(browser.texts("#planted")).isEmpty();

    browser.answer("Close");
    browser.click(browser.texts("[aria-label=Released] a").get(0));
    browser.awaitText("[aria-label=Envelope]", markup);
    assertThat(browser.texts("#planted")).isEmpty();
  }

  @Test
  void payloadKeepsItsDigitsAndKeyOrder() {
    String data = json("{'2':8202522731445525542,'1':600.00,'data':['\\'},',{},-1E+400]}");
    gateway.ingest("plain", json("{'event_type':'e','entity_id':'exact','data':%s}", data));
    visit("live");
    browser.awaitText("tbody", data);

    visit("event?id=" + gateway.events("entity_id=exact").get(0).at("id"));
    browser.awaitText(
        "[aria-label=Data] .payload",
        """
        {
          "2": 8202522731445525542,
          "1": 600.00,
          "data": [
            "\\"},",
            {},
            -1E+400
          ]
        }\
        """);
  }

  private static void signIn() {
    browser.type("token", ADMIN_TOKEN + "\n");
    browser.awaitText("header", "Overview");
  }

  private static long delivered(String entity) {
    return receiver.taken().stream()
        .filter(envelope -> envelope.at("entity_id").asText().equals(entity))
        .count();
  }
}
