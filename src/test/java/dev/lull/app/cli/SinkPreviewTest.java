package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.config.ConfigFile;
import dev.lull.testing.Receiver;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SinkPreviewTest {

  private static final String EVENT =
      """
      {"event_type": "doc.updated", "entity_id": "a/b", "data": {"title": "It's new"}}
      """;
  private static final Map<String, String> ENVIRONMENT =
      Map.of("HIDDEN", "hush\"hush", "CHAT_URL", "http://127.0.0.1:1/services/hush");

  @Test
  void printsTheRequestAndSendsNothing() {
    try (Receiver receiver = new Receiver()) {
      String printed =
          preview(
              """
              type: webhook, method: PUT, url: "URL/#{entity_id}?api_key=hush&v=2",
              oauth2: {token_url: "URL", client_id: lull, client_secret: hush},
              headers: {X-Api-Key: hush, X-Team: "ops ${HIDDEN}"}, secret: whsec_aHVzaA==,
              payload: {title: "#{data.title}", password: hush, other: "${HIDDEN}"}
              """
                  .replace("URL", receiver.url()),
              EVENT);

      assertThat(printed)
          .startsWith("PUT " + receiver.url() + "/a%2Fb?api_key=***&v=2\n")
          .contains(
              "Authorization: Bearer ***\n", "X-Team: ops ***\n", "webhook-signature: v1,***\n")
          .contains("\n\n{\"title\":\"It's new\",\"password\":\"***\",\"other\":\"***\"}")
          .doesNotContain("hush");
      assertThat(receiver.calls()).isEmpty();
    }
  }

  @Test
  void hidesAPathThatIsTheSecret() {
    assertThat(preview("type: webhook, url: '${CHAT_URL}'", EVENT))
        .startsWith("POST http://127.0.0.1:1/***\n");
    assertThat(
            preview(
                "type: webhook, url: 'http://me:hush@127.0.0.1:1/T1/a8Xk29fhq0Zk39dlq0Zk39dl'",
                EVENT))
        .startsWith("POST http://127.0.0.1:1/T1/***\nAuthorization: Basic ***\n");
  }

  @Test
  void gathersListsAndSaysWhatTheSinkWouldNotTake() {
    String printed =
        preview(
            "type: webhook, url: 'http://127.0.0.1:1', match: doc.*, batch: {size: 2}, payload: '#{root.![id]}'",
            EVENT + "{\"event_type\": \"other\"}" + EVENT + EVENT);

    assertThat(printed).containsSubsequence("Event 2 is left out", "[1,3]", "POST", "[4]");
  }

  @Test
  void printsACommand() {
    assertThat(preview("type: command, command: [notify, '#{data.title}', '${HIDDEN}']", EVENT))
        .isEqualTo("'notify' 'It'\\''s new' '***'\n");
  }

  @Test
  void saysWhyAnEventWouldBeADeadLetter() {
    assertThatThrownBy(() -> preview("type: webhook, url: 'http://127.0.0.1:1/#{data.id}'", EVENT))
        .hasMessageStartingWith("url: segment 1 of the path would be empty");
    assertThatThrownBy(() -> preview("type: command, command: x", "{}"))
        .hasMessageContaining("event 1 has no event_type");
  }

  private static String preview(String sink, String events) {
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    String yaml = "sources: {s: {type: http}}\nsinks: {out: {" + sink.replace('\n', ' ') + "}}";
    new SinkPreview(
            new Terminal(new ByteArrayInputStream(events.getBytes(UTF_8)), out, out, Map.of()),
            false)
        .print(new ConfigFile("test", yaml, ENVIRONMENT), "out", "-");
    return printed.toString();
  }
}
