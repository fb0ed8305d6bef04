package dev.lull.app.server;

import static dev.lull.testing.Client.each;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Receiver;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WebhookRecipesTest {

  @Test
  void aRestApiIsKeptInStep() throws IOException {
    AtomicBoolean busy = new AtomicBoolean(true);
    try (Recipe recipe = new Recipe("rest-api-in-step")) {
      recipe.receiver.behave(
          call ->
              switch (call.requestLine()) {
                case "POST /hook" -> call.reply(200, "{\"access_token\":\"t\"}");
                case "PUT /hook/items/bad" -> call.reply(422, "no such colour");
                case "DELETE /hook/items/gone" -> 404;
                default -> busy.getAndSet(false) ? 429 : 200;
              });

      recipe.send(
          "items",
          item("updated", "a/1", 1) + item("updated", "a/1", 2) + item("updated", "bad", 3));
      closeWindows(recipe);
      assertThat(recipe.delivered("shop")).containsExactly("{'n':2}");
      assertThat(each(recipe.gateway.items("/sinks/shop/dead"), "last_error"))
          .containsExactly("HTTP 422: no such colour");

      recipe.gateway.admin("POST", "/sinks/shop/pause", "");
      recipe.send("items", item("updated", "a/1", 4));
      closeWindows(recipe);
      recipe.send(
          "items",
          item("updated", "a/1", 5) + item("updated", "gone", 6) + item("deleted", "gone", 7));
      closeWindows(recipe);
      recipe.gateway.admin("POST", "/sinks/shop/resume", "");
      recipe.gateway.awaitDrained("shop");

      List<Receiver.Call> calls = recipe.receiver.calls();
      assertThat(calls.subList(1, calls.size()))
          .allSatisfy(
              call -> assertThat(call.headers().getFirst("Authorization")).isEqualTo("Bearer t"))
          .extracting(call -> call.requestLine() + " " + call.body())
          .containsExactlyInAnyOrder(
              "PUT /hook/items/a%2F1 {\"n\":2}",
              "PUT /hook/items/a%2F1 {\"n\":2}",
              "PUT /hook/items/bad {\"n\":3}",
              "PUT /hook/items/a%2F1 {\"n\":5}",
              "DELETE /hook/items/gone ");
      assertThat(recipe.gateway.items("/sinks/shop/dead")).hasSize(1);
    }
  }

  @Test
  void whatIsWrittenWhileTheBotAnswersGoesInItsNextCall() throws IOException {
    CountDownLatch answered = new CountDownLatch(1);
    try (Recipe recipe = new Recipe("chat-bot")) {
      recipe.receiver.behave(
          call -> {
            if (call.body().contains("hi")) {
              answered.await();
            }
            return 200;
          });

      recipe.send("chat", message("ann", "hi") + message("ann", "a question"));
      closeWindows(recipe);
      Wait.until(() -> assertThat(recipe.receiver.calls()).hasSize(1));
      recipe.send("chat", message("ann", "also"));
      closeWindows(recipe);
      recipe.send("chat", message("ann", "thanks"));
      closeWindows(recipe);
      recipe.send("chat", message("bob", "hello"));
      closeWindows(recipe);
      recipe.receiver.awaitTaken(1);
      answered.countDown();

      assertThat(recipe.delivered("bot"))
          .containsExactly(
              "{'user':'bob','text':'hello'}",
              "{'user':'ann','text':'hi\\na question'}",
              "{'user':'ann','text':'also\\nthanks'}");
    }
  }

  @Test
  void theMorningDigestListsEachDocumentOnce() throws IOException {
    try (Recipe recipe = new Recipe("morning-digest")) {
      recipe.send(
          "docs", document("1", "'Draft'") + document("2", "null") + document("1", "'Plan'"));
      assertThat(
              recipe.gateway.sql(
                  "SELECT to_char(flush_at AT TIME ZONE 'Europe/Berlin', 'ID HH24:MI') FROM pending_events"))
          .singleElement()
          .asString()
          .matches("[1-5] 09:00");
      closeWindows(recipe);

      assertThat(recipe.receiver.awaitTaken(1).get(0).at("text").asText())
          .matches("Changed by \\w+day \\d+ \\w+ \\(2\\):\n• Plan\n• Untitled");
    }
  }

  private static void closeWindows(Recipe recipe) {
    assertThat(recipe.gateway.admin("POST", "/pending/flush", "{\"matching\":{}}").status())
        .isEqualTo(200);
  }

  private static String item(String change, String id, int n) {
    return "{'event_type':'item." + change + "','entity_id':'" + id + "','data':{'n':" + n + "}}";
  }

  private static String message(String user, String text) {
    return "{'event_type':'message','entity_id':'" + user + "','data':{'text':'" + text + "'}}";
  }

  private static String document(String id, String title) {
    return "{'event_type':'doc.updated','entity_id':'" + id + "','data':{'title':" + title + "}}";
  }
}
