package dev.lull.source.http;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.database.Database;
import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.TestGateway;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class RefusalsTest {

  private static final TestGateway gateway =
      TestGateway.start(
          """
          sources:
            plain: {type: http, token: hush-hush}
            private: {type: http, token: hush-hush, redact: data.email}
            microsoft_graph: {token: hush-hush}
            flooded: {type: http, token: hush-hush}
            locked: {type: http, token: hush-hush}
            erased: {type: http, auth: none}
          """);

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void aBodyIsKeptOnlyIfTheCredentialWasGoodAndNeverWithTheToken() {
    gateway.post("/ingest/plain?token=guessed", "from a stranger");
    gateway.post(
        "/ingest/plain/hush-hush?token=hush-hush",
        json("{'key':'hush-hush','long':'%s'}", "x".repeat(5000)));

    assertThat(refused("plain"))
        .satisfiesExactly(
            malformed -> {
              assertThat(malformed.at("reason").asText()).contains("event_type is missing");
              assertThat(malformed.at("body").asText())
                  .startsWith(json("{'key':'[token]'"))
                  .hasSize(1000);
            },
            stranger ->
                assertThat(stranger.at("status") + " " + stranger.at("body"))
                    .isEqualTo("401 null"));
    assertThat(everythingStored()).doesNotContain("hush-hush", "guessed");
  }

  @Test
  void whatIsPrivateIsInNoErrorAndNoRecord() {
    Client.Answer answer =
        gateway.post("/ingest/private?token=hush-hush", json("{'data':{'email':alice}}"));
    gateway.post(
        "/ingest/microsoft_graph",
        json("{'value':[{'clientState':'hush-hush','changeType':'a','id':{'b':'alice'}}]}"));

    assertThat(answer.detail())
        .startsWith("invalid JSON at line 1, column ")
        .doesNotContain("alice");
    assertThat(each(refused("private"), "status")).containsExactly("400");
    assertThat(each(refused("microsoft_graph"), "status")).containsExactly("400");
    assertThat(everythingStored()).doesNotContain("alice", "hush-hush");
  }

  @Test
  void aRequestForNoSourceIsRecordedWithoutTheRestOfItsPath() {
    gateway.post("/ingest/typo/hush-hush", "{}");

    assertThat(gateway.items("/refused"))
        .filteredOn(refusal -> refusal.at("source").isNull())
        .map(refusal -> refusal.at("reason").asText())
        .containsExactly("there is no source \"typo\" that takes requests");
  }

  @Test
  void aTokenInAFormThatIsNotReadIsNotCalledWrong() {
    // The last one has the token as the user's name, and no password.
    for (String header : List.of("t0ken", "Token t0ken", "Basic t0ken!", "Basic dDBrZW46")) {
      assertThat(gateway.post("/ingest/locked", "{}", "Authorization", header).detail())
          .contains("has no token in a form", "Authorization: Bearer");
    }
  }

  @Test
  void aStrangerWithALargeBodyHearsWhyItIsRefused() {
    assertThat(gateway.post("/ingest/locked?token=no", "x".repeat(5 << 20)).detail())
        .isEqualTo("the token is not the configured one");
  }

  @Test
  void aStrangerIsOfferedBasicToo() {
    assertThat(
            gateway
                .post("/ingest/locked", "{}", "Authorization", "Bearer no")
                .headers()
                .allValues("WWW-Authenticate"))
        .satisfiesExactly(
            basic -> assertThat(basic).startsWith("Basic realm="),
            bearer -> assertThat(bearer).isEqualTo("Bearer"));
    assertThat(gateway.get("/api/status").headers().allValues("WWW-Authenticate"))
        .containsExactly("Bearer");
  }

  @Test
  void aFloodAtTwoNodesLeavesItsLastHundredAndWritesLittleMore() {
    try (Database database = Database.open(gateway.database());
        Refusals one = new Refusals(database);
        Refusals other = new Refusals(database)) {
      Instant start = Instant.now();
      for (int n = 1; n <= 50_000; n++) {
        (n % 2 == 0 ? one : other)
            .add(new Refusal(start.plusMillis(n), "flooded", "POST", 401, "" + n, null));
      }
      other.write();

      assertThat(one.list("flooded", 1000))
          .hasSize(100)
          .first()
          .extracting(Refusal::reason)
          .isEqualTo("50000");
      assertThat(Long.parseLong(gateway.sql("SELECT max(id) FROM refused_requests").get(0)))
          .isLessThan(5000);
      assertThat(
              Long.parseLong(
                  gateway
                      .sql("SELECT count(*) FROM refused_requests WHERE source = 'flooded'")
                      .get(0)))
          .isLessThanOrEqualTo(200);
    }
  }

  @Test
  void erasingClearsASourcesBodiesAndTheReasonsThatQuoteThem() {
    gateway.post("/ingest/erased", json("{'event_type':'e','occurred_at':'bobby'}"));
    assertThat(refused("erased").toString()).contains("bobby");

    try (Database database = Database.open(gateway.database())) {
      int cleared = database.transaction(sql -> Refusals.clearBodies(sql, "erased"));
      assertThat(cleared).isEqualTo(1);
    }

    assertThat(everythingStored()).doesNotContain("bobby");
  }

  private static List<Json> refused(String source) {
    return gateway.items("/refused?source=" + source);
  }

  private static String everythingStored() {
    return gateway.sql("SELECT r::text FROM refused_requests r").toString();
  }
}
