package dev.lull.app.admin;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client.Answer;
import dev.lull.testing.TestGateway;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PendingApiTest {

  private static TestGateway gateway;

  @BeforeAll
  static void start() {
    gateway =
        TestGateway.start(
            """
            sources:
              s:
                type: http
                coalesce:
                  - {name: edits, match: "edit.*", strategy: debounce, window: 1h}
                  - {name: notes, match: note, strategy: batch, window: 1h, aggregation: collect}
            """);
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @AfterEach
  void cancelAll() {
    post("/pending/cancel", "{'matching':{}}");
    assertThat(count("")).isZero();
  }

  @Test
  void listsThoseOfSomeIdsThatAreStillOpen() {
    send("edit.title", 3);
    List<String> ids = each(gateway.items("/pending"), "id");
    post("/pending/cancel", "{'ids':['" + ids.get(0) + "']}");

    assertThat(each(gateway.items("/pending?id=" + ids.get(0) + "," + ids.get(1)), "id"))
        .containsExactly(ids.get(1));
    assertThat(gateway.admin("GET", "/pending?id=x", "").detail()).contains("a window's id");
  }

  @Test
  void closesAllThatMatchHoweverManyAndSaysHowMany() {
    send("edit.title", 1500);
    send("edit.body", 3);
    send("note", 2);
    assertThat(count("")).isEqualTo(1505);
    assertThat(count("source=s&rule=edits")).isEqualTo(1503);
    assertThat(count("event_type=*.body")).isEqualTo(3);
    assertThat(count("entity_id=k1&rule=edits")).isEqualTo(2);
    assertThat(count("key=note:k0")).isEqualTo(1);
    assertThat(count("source=other")).isZero();

    assertThat(closeAll("/pending/cancel", "{'event_type':'edit.body'}")).isEqualTo(3);
    assertThat(closeAll("/pending/flush", "{'source':'s','rule':'edits'}")).isEqualTo(1500);

    assertThat(each(gateway.items("/pending"), "rule")).containsExactly("notes", "notes");
    assertThat(
            gateway.sql(
                "SELECT event_type || ' ' || count(*) FROM events WHERE event_type IN ('edit.title', 'edit.body') GROUP BY event_type"))
        .containsExactly("edit.title 1500");
  }

  @Test
  void aLaterCallSparesTheWindowsThatOpenedAfterTheFirst() {
    send("note", 2);
    String began = gateway.sql("SELECT extract(epoch FROM clock_timestamp())").get(0);
    send("edit.late", 3);
    String after = began + "_" + Instant.EPOCH + "_00000000-0000-0000-0000-000000000000";

    assertThat(post("/pending/cancel", "{'matching':{},'after':'" + after + "'}").body())
        .isEqualTo(json("{'count':2}"));
    assertThat(count("event_type=edit.late")).isEqualTo(3);
  }

  @Test
  void aRequestThatDoesNotSayWhichWindowsClosesNone() {
    send("note", 1);
    for (String body :
        new String[] {
          "{}",
          "{'matching':null}",
          "{'matching':{'sorce':'x'}}",
          "{'ids':[],'matching':{}}",
          "{'matching':{},'after':'x'}"
        }) {
      assertThat(post("/pending/cancel", body).status()).as(body).isEqualTo(400);
    }
    assertThat(count("")).isOne();
  }

  @Test
  void anIdNamesOneWindowAndNeverTheNextOfItsKey() {
    send("edit.again", 1);
    Json first = gateway.items("/pending").get(0).at("id");
    assertThat(post("/pending/flush", "{'ids':[" + first + "]}").body())
        .isEqualTo(json("{'count':1}"));
    send("edit.again", 1);

    assertThat(post("/pending/cancel", "{'ids':[" + first + "]}").body())
        .isEqualTo(json("{'count':0}"));
    assertThat(gateway.admin("GET", "/pending/" + first.asText(), "").status()).isEqualTo(404);
    assertThat(count("")).isOne();
  }

  @Test
  void aWindowShowsWhatItWouldRelease() {
    gateway.ingest(
        "s",
        json(
            "{'event_type':'note','entity_id':'k','data':1}{'event_type':'note','entity_id':'k','data':2}"));
    String id = gateway.items("/pending").get(0).at("id").asText();

    Json window = gateway.admin("GET", "/pending/" + id, "").json();
    assertThat(window.at("data")).hasToString("[1,2]");
    assertThat(window.at("meta", "coalesced_count").asLong()).isEqualTo(2);
    assertThat(count("")).isOne();
  }

  private static void send(String type, int entities) {
    gateway.ingest(
        "s",
        IntStream.range(0, entities)
            .mapToObj(n -> json("{'event_type':'%s','entity_id':'k%d','data':%2$d}", type, n))
            .collect(joining("\n")));
  }

  private static long closeAll(String path, String filter) {
    long count = 0;
    Json next = Json.NULL;
    do {
      Json answer = post(path, "{'matching':" + filter + ",'after':" + next + "}").json();
      count += answer.at("count").asLong();
      next = answer.at("next");
    } while (!next.isNull());
    return count;
  }

  private static long count(String query) {
    return gateway.admin("GET", "/pending/count?" + query, "").json().at("count").asLong();
  }

  private static Answer post(String path, String body) {
    return gateway.admin("POST", path, json(body));
  }
}
