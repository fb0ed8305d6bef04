package dev.lull.source.sender;

import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lull.rules.event.Event;
import dev.lull.source.TrialSource;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Two different things never share an entity, and one thing keeps its own. */
class EntitiesTest {

  private static final Map<String, TrialSource> SOURCES = new HashMap<>();

  static List<Arguments> cases() throws IOException {
    List<Arguments> cases = new ArrayList<>();
    try (InputStream in = EntitiesTest.class.getResourceAsStream("/preset-entities.txt")) {
      String[] sender = {};
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        String[] columns = line.split(" \\| ", -1);
        if (columns.length == 4 && !line.startsWith("#")) {
          cases.add(
              arguments(sender[0], sender[1], columns[0], columns[1], columns[2], columns[3]));
        } else {
          sender = line.split(" ", -1);
        }
      }
    }
    return cases;
  }

  @ParameterizedTest(name = "{4} is about {5}")
  @MethodSource("cases")
  void eachKindOfEventHasItsEntity(
      String preset, String header, String value, String body, String type, String entity) {
    Event event =
        source(preset)
            .event(
                json(header.equals("pubsub") ? Sample.pubSub(value, body) : body),
                header + ": " + value,
                "X-Shopify-Shop-Domain: shop",
                "Shopify-Shop-Domain: shop");

    assertThat(event.type() + " " + event.entityId()).isEqualTo(type + " " + entity);
  }

  @Test
  void aGitHubChangeIsNeverDatedBeforeTheOneThatItFollows() {
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    String comment =
        "{'action':'%s','issue':{'number':7,'updated_at':'2026-01-02T00:00:00Z'},'comment':{'updated_at':'2026-01-01T00:00:00Z'},'repository':{'id':42}}";

    assertThat(gitHubTime("issue_comment", json(comment, "edited")))
        .isEqualTo("2026-01-02T00:00:00Z");
    assertThat(gitHubTime("issue_comment", json(comment, "deleted"))).isAfterOrEqualTo(start);
    assertThat(gitHubTime("label", json("{'action':'edited','label':{'id':1}}")))
        .isAfterOrEqualTo(start);
  }

  @Test
  void aBitbucketReviewIsDatedByItselfAndNotByItsPullRequest() {
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    assertThat(bitbucketTime("approved", "approval")).isEqualTo("2026-01-02T00:00:00Z");
    assertThat(bitbucketTime("changes_request_created", "changes_request"))
        .isEqualTo("2026-01-02T00:00:00Z");
    assertThat(bitbucketTime("unapproved", "approval")).isAfterOrEqualTo(start);
  }

  @Test
  void stripesTiesGoCreatedUpdatedDeleted() {
    assertThat(Stream.of("created", "updated", "deleted"))
        .map(
            action ->
                source("stripe")
                    .post(json("{'type':'customer.%s'}", action))
                    .events()
                    .get(0)
                    .rank())
        .containsExactly(-1, 0, 1);
  }

  @Test
  void eachItemOfOneRequestHasItsOwnId() {
    String statuses =
        "{'object':'whatsapp_business_account','entry':[{'id':'1','changes':[{'field':'messages','value':{'statuses':[{'id':'m','status':'sent'},{'id':'m','status':'read'}]}}]}]}";
    String push =
        "{'repository':{'uuid':'r'},'push':{'changes':[{'new':{'name':'a'}},{'new':{'name':'b'}}]}}";

    assertThat(source("meta").events(json(statuses)))
        .map(Event::id)
        .containsExactly("m:sent", "m:read");
    assertThat(
            source("bitbucket").events(json(push), "X-Event-Key: repo:push", "X-Request-UUID: u"))
        .map(Event::id)
        .containsExactly("u", "u:1");
  }

  @Test
  void sentrysRetryIsADuplicateUnlessItsBodyCanComeTwice() {
    assertThat(sentryIds("error", "created")).hasSize(1);
    assertThat(sentryIds("issue", "resolved")).containsExactly("r1", "r2");
    assertThat(sentryIds("comment", "created")).hasSize(1);
    assertThat(sentryIds("comment", "updated")).containsExactly("r1", "r2");
  }

  @Test
  void twiliosCallbacksAreOrderedByTheirTimeAndSequenceNumber() {
    String form =
        "CallSid=CA7&CallStatus=ringing&Timestamp=Thu,+01+Jan+2026+00:00:05+%2B0000&SequenceNumber=";

    assertThat(Stream.of("0", "12", "5000", ""))
        .map(
            number ->
                source("twilio")
                    .post(form + number, "Content-Type: application/x-www-form-urlencoded")
                    .events()
                    .get(0))
        .map(incoming -> incoming.event().occurredAt() + " " + incoming.rank())
        .containsExactly(
            "2026-01-01T00:00:05Z 0",
            "2026-01-01T00:00:05Z 12",
            "2026-01-01T00:00:05Z 999",
            "2026-01-01T00:00:05Z 0");
  }

  @Test
  void slacksVerificationTokenIsNotStored() {
    String body = "{'token':'t','type':'event_callback','event':{'type':'message','n':1.50}}";

    assertThat(source("slack").event(json(body)).data())
        .hasToString(json(body.replace("'token':'t',", "")));
  }

  private static List<String> sentryIds(String resource, String action) {
    String body = json("{'action':'%s'}", action);
    return Stream.of("Request-ID: r1", "Request-ID: r2")
        .map(id -> source("sentry").event(body, id, "Sentry-Hook-Resource: " + resource).id())
        .distinct()
        .toList();
  }

  private static Instant gitHubTime(String event, String body) {
    return source("github").event(body, "X-GitHub-Event: " + event).occurredAt();
  }

  private static Instant bitbucketTime(String action, String review) {
    String body =
        "{'pullrequest':{'updated_on':'2026-01-01T00:00:00+00:00'},'%s':{'date':'2026-01-02T00:00:00+00:00'}}";
    return source("bitbucket")
        .event(json(body, review), "X-Event-Key: pullrequest:" + action)
        .occurredAt();
  }

  private static TrialSource source(String preset) {
    return SOURCES.computeIfAbsent(preset, type -> TrialSource.of("type: " + type));
  }
}
