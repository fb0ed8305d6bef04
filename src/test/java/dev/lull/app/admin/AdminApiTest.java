package dev.lull.app.admin;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.event;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The tests share a gateway, so each that sends events has a source of its own. */
class AdminApiTest {

  @AutoClose
  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            s: &held
              type: http
              auth: local
              coalesce: {name: slow, match: e, strategy: debounce, window: 1h, max_count: 500}
            t: &plain {type: http, auth: local}
            notion: {secret: unused}
            listed: *held
            rare: *plain
            common: *plain
            tried: *held
            sifted: {<<: *held, drop_when: entity_id == 'noise'}
            charted: *held
            missed: *held
          sinks:
            picky: {type: http_pull, auth: local, sources: missed, when: data.wanted}
            content: {type: http_pull, auth: local, sources: missed}
            stream: {type: sse, auth: local, sources: missed, match: e}
          """);

  @Test
  void everyRouteNeedsTheTokenInItsHeader() {
    List<String> paths =
        new ArrayList<>(
            gateway.admin("GET", "/openapi.json", "").json().at("paths").members().keySet());
    assertThat(paths).contains("/api/pending", "/api/events/{id}", "/api/sinks/{sink}/replay");
    paths.addAll(List.of("/api/stream", "/api/openapi.json", "/console/../api/status"));

    assertThat(paths)
        .allSatisfy(
            path ->
                assertThat(
                        gateway
                            .get(path.replaceAll("\\{\\w+}", "1") + "?token=" + Client.ADMIN_TOKEN)
                            .status())
                    .isEqualTo(401));
    assertThat(
            gateway
                .post("/api/sources/s/events", event("k", 1), "Authorization", "Bearer wrong")
                .status())
        .isEqualTo(401);
  }

  @Test
  void theDescriptionNamesFieldsAsTheAnswersDo() {
    gateway.ingest("s", event("k", 1));
    Json schemas = gateway.admin("GET", "/openapi.json", "").json().at("components", "schemas");
    String window = "/pending/" + gateway.items("/pending").get(0).at("id").asText();

    assertThat(schemas.at("OpenWindow", "properties").members().keySet())
        .isEqualTo(gateway.admin("GET", window, "").json().members().keySet());
    assertThat(each(schemas.at("Standing", "properties", "state", "enum").elements().toList()))
        .contains("not_matched");
  }

  @Test
  void windowsAreFilteredPagedFlushedAndCancelled() {
    gateway.ingest(
        "listed", IntStream.range(0, 25).mapToObj(n -> event("k" + n, n)).collect(joining()));

    assertThat(
            each(allPages("/pending?limit=10&source=listed&rule=slow&event_type=*"), "entity_id"))
        .isEqualTo(IntStream.range(0, 25).mapToObj(n -> "k" + n).toList());
    assertThat(gateway.items("/pending?source=t")).isEmpty();
    String flush = json("{'ids':[%s]}", gateway.items("/pending?key=e:k3").get(0).at("id"));
    String cancel = json("{'ids':[%s]}", gateway.items("/pending?entity_id=k4").get(0).at("id"));
    assertThat(gateway.admin("POST", "/pending/flush", flush).body())
        .isEqualTo(json("{'count':1}"));
    assertThat(gateway.admin("POST", "/pending/flush", flush).body())
        .isEqualTo(json("{'count':0}"));
    gateway.admin("POST", "/pending/cancel", cancel);

    assertThat(each(gateway.events("source=listed"), "entity_id")).containsExactly("k3");
    assertThat(gateway.admin("GET", "/pending/count?source=listed", "").json().at("count"))
        .hasToString("23");
  }

  @Test
  void aSearchForRareEventsGoesOnFromPageToPage() {
    gateway.ingest("rare", json("{'event_type':'rare','event_id':'first'}"));
    gateway.ingest("common", event("k", 1).repeat(20_100));
    gateway.ingest("rare", json("{'event_type':'rare','entity_id':'x'}"));

    assertThat(each(allPages("/events?source=rare&event_type=ra*"), "entity_id"))
        .containsExactly("x", "");
    assertThat(each(gateway.events("event_id=first"), "event_type")).containsExactly("rare");
    assertThat(
            each(
                gateway.events(
                    "since=" + gateway.events("entity_id=x").get(0).at("created_at").asText()),
                "entity_id"))
        .containsExactly("x");
    assertThat(gateway.events("until=2000-01-01")).isEmpty();
  }

  @Test
  void anEventThatWasFoldedAwayIsStillKnownByItsId() {
    gateway.ingest("s", json("{'event_type':'e','entity_id':1,'event_id':'a'}") + event("1", 2));

    assertThat(each(gateway.items("/seen?event_id=a"), "source")).containsExactly("s");
    assertThat(gateway.items("/seen?event_id=b")).isEmpty();
  }

  @Test
  void thePlaygroundTriesOtherRulesOnRecentArrivals() {
    gateway.ingest("tried", event("k", 1).repeat(4));
    String rules = gateway.admin("GET", "/sources/tried/rules", "").json().at("yaml").asText();

    Json totals =
        gateway
            .admin(
                "POST",
                "/sources/tried/simulate",
                Json.object("rules", rules.replace("500", "2")).toString())
            .list("totals")
            .get(0);

    assertThat(List.of(totals.at("received"), totals.at("released")))
        .map(Json::toString)
        .containsExactly("4", "2");
    assertThat(
            gateway
                .admin(
                    "POST",
                    "/sources/tried/simulate",
                    Json.object("rules", rules.replace("slow", "${PATH}")).toString())
                .detail())
        .contains("rules:1", "PATH is not set");
    assertThat(
            gateway
                .admin(
                    "POST",
                    "/sources/tried/simulate",
                    Json.object("rules", rules.replace("slow", "${file:pom.xml}")).toString())
                .status())
        .isEqualTo(400);
    String watch = "{name: w, match: e, strategy: threshold, count: 4, window: 1h, release_as: x}";
    assertThat(
            gateway
                .admin("POST", "/sources/tried/simulate", Json.object("watches", watch).toString())
                .json()
                .at("watch_totals", "w"))
        .hasToString("{\"seen\":4,\"fired\":1,\"resolved\":0}");
    assertThat(gateway.events("source=tried")).isEmpty();
  }

  @Test
  void thePlaygroundDropsPastedEventsAsTheSourceWould() {
    String event = "{'event_type':'e','entity_id':'%s','occurred_at':1}";
    Json trial = Json.object("events", json(event, "noise") + json(event, "k"));

    assertThat(gateway.admin("POST", "/sources/sifted/simulate", trial.toString()).list("totals"))
        .map(totals -> totals.at("outcomes").toString())
        .containsExactly(json("{'dropped':1}"), json("{'held':1}"));
  }

  @Test
  void activityAddsUpEventsInAndOut() {
    gateway.ingest("charted", event("k", 1).repeat(1000));

    Wait.until(
        () ->
            assertThat(activityOf("charted"))
                .extracting(
                    series -> series.at("rule").asText(),
                    series -> sum(series.at("received")),
                    series -> sum(series.at("released")))
                .containsExactly(tuple("slow", 1000L, 2L)));
  }

  @Test
  void textThatPostgresCannotHoldComesBackAsItWas() {
    gateway.sql(
        "INSERT INTO activity VALUES (now(), 'odd', '%s', 3, 1, 2)"
            .formatted(Text.storable("a\0␛")));

    assertThat(activityOf("odd"))
        .extracting(series -> series.at("rule").asText(), series -> sum(series.at("rejected")))
        .containsExactly(tuple("a\0␛", 2L));
  }

  @Test
  void statusHasEachSourcesLastRefusalAndWhatItsSenderWantsCopied() {
    gateway.post("/ingest/notion", json("{'verification_token':'paste me'}"));
    Json notion = gateway.admin("GET", "/status", "").list("sources").get(2);
    assertThat(each(notion.at("to_copy").elements().toList(), "value")).containsExactly("paste me");

    gateway.post("/ingest/t", "{}");
    String at = gateway.items("/refused?source=t").get(0).at("at").asText();

    assertThat(each(gateway.admin("GET", "/status", "").list("sources"), "last_refused_at"))
        .startsWith("", at, "");
  }

  @Test
  void statusNamesARuleOrSinkThatHasMatchedNothingUntilItDoes() {
    assertThat(unmatched()).isEmpty();

    gateway.ingest("missed", json("{'event_type':'other','entity_id':'k'}"));
    Wait.until(() -> assertThat(unmatched()).containsExactly("slow", "picky", "stream"));

    gateway.ingest("missed", json("{'event_type':'e','entity_id':'k','data':{'wanted':true}}"));
    gateway.admin("POST", "/pending/flush", json("{'matching':{'source':'missed'}}"));
    Wait.until(() -> assertThat(unmatched()).isEmpty());
  }

  @Test
  void mistakesAreProblemsThatNameTheCause() {
    assertThat(gateway.admin("GET", "/events?limit=0", "").detail())
        .isEqualTo("limit must be from 1 to 1000");
    assertThat(gateway.admin("GET", "/events/x", "").detail())
        .isEqualTo("id must be a whole number");
    assertThat(gateway.admin("GET", "/events?since=noon", "").detail()).contains("is not a time");
    assertThat(gateway.admin("GET", "/pending/x", "").detail())
        .startsWith("id must be a window's id");
    assertThat(gateway.admin("POST", "/pending/flush", json("{'idz':[]}")).detail())
        .contains("there is no field \"idz\"", "ids")
        .doesNotContain("dev.lull");
    assertThat(gateway.admin("POST", "/pending/flush", json("{'matching':{'rule':[]}}")).detail())
        .endsWith("matching.rule has the wrong kind of value");
    assertThat(gateway.admin("DELETE", "/sinks/none/dead?evnt=7", "").detail())
        .contains("no parameter \"evnt\"", "event");
    assertThat(gateway.admin("DELETE", "/sinks/none/dead?event=", "").detail())
        .isEqualTo("the parameter event has no value");
    assertThat(gateway.admin("POST", "/erase", json("{'source':'s','entity_id':''}")).detail())
        .startsWith("say whose data");
    assertThat(
            gateway
                .admin("POST", "/erase?dry_run=true", json("{'source':'s','entity_id':'k'}"))
                .detail())
        .isEqualTo("this call has no parameter \"dry_run\"");
    assertThat(gateway.admin("POST", "/sinks/none/pause", "").status()).isEqualTo(404);
    assertThat(gateway.admin("POST", "/sources/s/simulate", " ".repeat((4 << 20) + 1)).detail())
        .contains("up to 4 MB");
    assertThat(gateway.admin("GET", "/nothing", "").status()).isEqualTo(404);
  }

  private static List<String> unmatched() {
    return each(gateway.admin("GET", "/status", "").list("unmatched"), "name");
  }

  private static List<Json> activityOf(String source) {
    return gateway.admin("GET", "/activity", "").list("series").stream()
        .filter(series -> series.at("source").asText().equals(source))
        .toList();
  }

  private List<Json> allPages(String path) {
    List<Json> items = new ArrayList<>();
    for (String after = ""; after != null; ) {
      Client.Answer page = gateway.admin("GET", path + after, "");
      items.addAll(page.list("items"));
      after = page.json().at("next").isNull() ? null : "&after=" + page.json().at("next").asText();
    }
    return items;
  }

  private static long sum(Json numbers) {
    return numbers.elements().mapToLong(number -> Long.parseLong(number.asText())).sum();
  }
}
