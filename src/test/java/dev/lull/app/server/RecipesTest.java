package dev.lull.app.server;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RecipesTest {

  @TempDir Path folder;

  @Test
  void oneBuildABranch() throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("build.sh"), "#!/bin/sh\necho \"$1 $2\" >> " + folder.resolve("builds"));
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    try (Recipe recipe =
        new Recipe("build-after-pushes", "4m", Map.of("BUILD_SCRIPT", script.toString()))) {
      Stream.of(
              "'main','after':'a'",
              "'dev','after':'b'",
              "'main','after':'c'",
              "'old','deleted':true")
          .forEach(
              push -> recipe.sendAsGitHub("push", "{'repository':{'id':1},'ref':" + push + "}"));
      recipe.goQuiet();

      recipe.gateway.awaitDrained("build");
      assertThat(Files.readAllLines(folder.resolve("builds")))
          .containsExactlyInAnyOrder("main c", "dev b");
    }
  }

  @Test
  void aRealAlertmanagersFlappingAlertPagesOnce() throws IOException {
    String alertmanager = Program.require("prometheus-alertmanager");
    try (Recipe recipe = new Recipe("flapping-alert")) {
      Files.writeString(
          folder.resolve("alertmanager.yml"),
          """
          route: {receiver: lull, group_wait: 0s, group_interval: 100ms}
          receivers:
            - name: lull
              webhook_configs:
                - {url: "%s/ingest/alertmanager", http_config: {authorization: {credentials: %s}}}
          """
              .formatted(recipe.gateway.url(), Recipe.SECRET));
      Client api = new Client(Ports.free());
      try (Program program =
          new Program(
              folder,
              alertmanager,
              "--config.file=alertmanager.yml",
              "--storage.path=.",
              "--cluster.listen-address=",
              "--web.listen-address=127.0.0.1:" + api.port())) {
        Wait.until(() -> assertThat(api.get("/-/ready").status()).isEqualTo(200));
        for (String status : List.of("firing", "resolved", "firing", "resolved", "firing")) {
          Instant end = Instant.now().plusSeconds(status.equals("firing") ? 3600 : 0);
          api.post(
              "/api/v2/alerts",
              json(
                  "[{'labels':{'alertname':'DiskFull'},'startsAt':'%s','endsAt':'%s'}]",
                  Instant.now().minusSeconds(1), end),
              "Content-Type",
              "application/json");
          Wait.until(
              () ->
                  assertThat(each(recipe.gateway.items("/pending"), "data", "status"))
                      .as(program::output)
                      .containsExactly(status));
        }
        recipe.goQuiet();

        assertThat(recipe.delivered("pager"))
            .singleElement()
            .asString()
            .endsWith("'status':'firing','summary':'DiskFull is firing'}");
      }
    }
  }

  @Test
  void aDoorAndAFreezer() throws IOException {
    try (Recipe recipe = new Recipe("home-sensors")) {
      for (String stretch :
          List.of(
              "binary_sensor.front_door=on binary_sensor.front_door=off sensor.freezer=-18.5 sensor.freezer=unavailable light.desk=on",
              "binary_sensor.front_door=on sensor.freezer=-14 sensor.freezer=-12.5",
              "sensor.freezer=-11")) {
        Stream.of(stretch.split(" ", -1))
            .forEach(
                change ->
                    recipe.send(
                        "home_assistant",
                        "{'event_type':'state_changed','data':{'entity_id':'%s','new_state':{'state':'%s'}}}"
                            .formatted((Object[]) change.split("="))));
        recipe.goQuiet();
      }

      assertThat(recipe.delivered("notify"))
          .containsExactlyInAnyOrder(
              "{'message':'binary_sensor.front_door is on'}",
              "{'message':'sensor.freezer is -12.5'}");
    }
  }

  @Test
  void stripeUpdatesOutOfOrder() throws IOException {
    try (Recipe recipe = new Recipe("stripe-in-order")) {
      IntConsumer update =
          second ->
              recipe.sendAsStripe(
                  json(
                      "{'id':'evt_%1$d','type':'customer.subscription.updated','created':176722560%1$d,'data':{'object':{'id':'sub_1'}}}",
                      second));
      IntStream.of(2, 5, 3).forEach(update);
      recipe.goQuiet();
      update.accept(4);
      recipe.goQuiet();

      assertThat(recipe.delivered("billing"))
          .singleElement()
          .asString()
          .contains("'event_id':'evt_5'", "'coalesced_count':3");
    }
  }

  @Test
  void aDigestOfComments() throws IOException {
    try (Recipe recipe = new Recipe("comment-digest")) {
      Stream.of("First", "Second")
          .forEach(
              text ->
                  recipe.sendAsGitHub(
                      "issue_comment",
                      "{'action':'created','repository':{'id':1},'issue':{'number':7,'title':'Crash'},'comment':{'body':'"
                          + text
                          + "'}}"));
      recipe.goQuiet();

      assertThat(recipe.delivered("chat"))
          .containsExactly("{'text':'New comments on Crash:\\nFirst\\nSecond'}");
    }
  }

  @Test
  void noUpdateFollowsADelete() throws IOException {
    try (Recipe recipe = new Recipe("update-then-delete")) {
      recipe.send(
          "app",
          "{'event_type':'doc.updated','entity_id':1} {'event_type':'doc.deleted','entity_id':1}");

      assertThat(recipe.gateway.items("/pending")).isEmpty();
      assertThat(recipe.delivered("search_index"))
          .satisfiesExactly(
              first ->
                  assertThat(first)
                      .contains("'event_type':'doc.updated'", "'closed_by':'flush_on'"),
              second -> assertThat(second).contains("'event_type':'doc.deleted'"));
    }
  }

  @Test
  void twoStages() throws IOException {
    try (Recipe recipe = new Recipe("two-stages")) {
      Stream.of(
              "'a','data':{'up':false}",
              "'b','data':{'up':false}",
              "'c','data':{'up':false}",
              "'b','data':{'up':true}")
          .forEach(
              status ->
                  recipe.send("hosts", "{'event_type':'host.status','entity_id':" + status + "}"));
      recipe.goQuiet();
      Wait.until(
          () ->
              assertThat(Client.each(recipe.gateway.items("/pending?source=settled"), "count"))
                  .containsExactly("2"));
      recipe.goQuiet();

      assertThat(recipe.delivered("report"))
          .singleElement()
          .isIn("{'text':'Changed:\\na\\nc'}", "{'text':'Changed:\\nc\\na'}");
    }
  }

  @Test
  void aCartIsAbandonedUnlessAnotherSourceSaysThatItWasPaid() throws IOException {
    try (Recipe recipe = new Recipe("abandoned-cart", "2s", Map.of())) {
      recipe.send(
          "shop",
          "{'event_type':'cart.updated','entity_id':'paid','data':{'email':'a@example.com'}}");
      recipe.send(
          "payments", "{'event_type':'payment.succeeded','entity_id':'p1','data':{'cart':'paid'}}");
      recipe.send(
          "shop",
          "{'event_type':'cart.updated','entity_id':'left','data':{'email':'b@example.com'}}");
      recipe.receiver.awaitTaken(1);

      assertThat(recipe.delivered("reminders"))
          .containsExactly("{'cart':'left','email':'b@example.com'}");
    }
  }

  @Test
  void aSinkThatIsDownIsReportedInTheChat() throws IOException {
    try (Recipe recipe = new Recipe("sink-is-down")) {
      recipe.receiver.behave(call -> call.body().contains("order.placed") ? 500 : 200);
      recipe.send("app", "[{'event_type':'order.placed'},{'event_type':'order.placed'}]");
      Wait.until(
          () -> {
            recipe.gateway.sql(
                "UPDATE sinks SET failing_since = failing_since - interval '5 seconds'");
            assertThat(recipe.receiver.taken()).isNotEmpty();
          });

      assertThat(recipe.delivered("chat"))
          .containsExactly("{'text':'lull.sink.down: sink:orders'}");
    }
  }

  @Test
  void inboxclawsExamplesCoalesceTheSendersOwnRequestsAndLullsFormatAlike() {
    try (TestGateway drive =
            TestGateway.start(
                """
                sources:
                  gdrive:
                    type: google_drive
                    coalesce:
                      - {match: "google.drive.file_updated", strategy: "debounce", window: "30s"}
                """);
        TestGateway home =
            TestGateway.start(
                """
                sources:
                  my_sensor:
                    type: home_assistant
                    coalesce:
                      - {match: "ha.state_changed", strategy: "batch", window: "5m"}
                """)) {
      drive.ingest(
          "gdrive",
          "",
          "X-Goog-Resource-State",
          "update",
          "X-Goog-Resource-URI",
          "https://www.googleapis.com/drive/v3/files/f1");
      drive.ingest("gdrive", json("{'event_type':'google.drive.file_updated','entity_id':'f1'}"));
      home.ingest(
          "my_sensor", json("{'event_type':'state_changed','data':{'entity_id':'light.desk'}}"));
      home.ingest("my_sensor", json("{'event_type':'ha.state_changed','entity_id':'light.desk'}"));

      assertThat(drive.sql("SELECT count, flush_at - last_seen_at FROM pending_events"))
          .containsExactly("2 00:00:30");
      assertThat(home.sql("SELECT count, flush_at - first_seen_at FROM pending_events"))
          .containsExactly("2 00:05:00");
    }
  }
}
