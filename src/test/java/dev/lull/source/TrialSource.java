package dev.lull.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.server.Config;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import java.util.List;
import java.util.Map;

/** One source with no server and no database, which takes requests as "lull check" does. */
public final class TrialSource {

  private final Intake intake;

  private TrialSource(Intake intake) {
    this.intake = intake;
  }

  /** Takes the source's keys as YAML. */
  public static TrialSource of(String keys) {
    String yaml = "sources:\n  s:\n" + keys.indent(4);
    return new TrialSource(
        Config.read(new ConfigFile("test.yaml", yaml, Map.of()))
            .sources()
            .get(0)
            .intake()
            .orElseThrow());
  }

  public static TrialSource of(Intake intake) {
    return new TrialSource(intake);
  }

  public Intake intake() {
    return intake;
  }

  /** The start is a method and what follows the source's path; headers are "Name: value". */
  public RequestCheck send(String start, String body, String... headers) {
    byte[] bytes = body.getBytes(UTF_8);
    String head =
        start.replaceFirst(" |$", " /ingest/s") + " HTTP/1.1\r\nContent-Length: " + bytes.length;
    return RequestCheck.run(
        intake, (head + "\r\n\r\n" + body).getBytes(UTF_8), List.of(headers), 1 << 20);
  }

  public RequestCheck post(String body, String... headers) {
    return send("POST", body, headers);
  }

  /** The events of a request that must be accepted. */
  public List<Event> events(String body, String... headers) {
    return accepted(post(body, headers));
  }

  public Event event(String body, String... headers) {
    List<Event> events = events(body, headers);
    assertThat(events).hasSize(1);
    return events.get(0);
  }

  public static List<Event> accepted(RequestCheck result) {
    assertThat(result.isRefused()).as(result.answer().body()).isFalse();
    return result.events().stream().map(Incoming::event).toList();
  }

  /** The status and the body, or of a refusal the detail. */
  public static String answer(RequestCheck result) {
    String body = result.answer().body();
    return (result.answer().status()
            + " "
            + (result.isRefused() ? Json.trusted(body).at("detail").asText() : body))
        .strip();
  }
}
