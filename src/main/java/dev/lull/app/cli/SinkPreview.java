package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.app.server.Config;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.SinkReader;
import dev.lull.sink.command.Command;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.webhook.Webhook;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.RequestMask;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code lull check --sink}: prints what a sink would send for some events, and sends nothing. */
final class SinkPreview {

  private static final int MAX_EVENTS = 1000;
  private static final int MAX_BYTES = 25 << 20;

  private final Terminal terminal;
  private final boolean json;

  SinkPreview(Terminal terminal, boolean json) {
    this.terminal = terminal;
    this.json = json;
  }

  /** {@code eventFile} has envelopes or events in Lull's format; "-" is standard input. */
  void print(ConfigFile file, String sinkName, String eventFile) {
    Config config = Config.read(file);
    Sink sink = find(config, sinkName);
    String source =
        sink.filter().sources().isEmpty()
            ? config.sources().get(0).name()
            : sink.filter().sources().get(0);
    List<Envelope> taken = new ArrayList<>();
    for (Envelope envelope : read(eventFile, source)) {
      if (sink.filter().takes(envelope)) {
        taken.add(envelope);
      } else {
        terminal
            .err()
            .printf("Event %d is left out: %s takes %s%n", envelope.id(), sinkName, sink.filter());
      }
    }
    if (taken.isEmpty()) {
      return;
    }
    Setting entry = Objects.requireNonNull(SinkReader.entries(file.root().section()).get(sinkName));
    Section section = entry.section();
    if (sink.type().equals("command")) {
      new Command(section)
          .preview(taken).stream().map(RequestMask::text).forEach(this::printCommand);
    } else {
      new Webhook(section).preview(taken).forEach(this::printRequest);
    }
  }

  private void printCommand(String command) {
    terminal.out().println(json ? Json.object("command", command) : command);
  }

  private void printRequest(Request request) {
    String url = RequestMask.url(request);
    Map<String, String> headers = new LinkedHashMap<>();
    request.headers().forEach((name, value) -> headers.put(name, RequestMask.header(name, value)));
    String body = RequestMask.text(new String(request.body(), UTF_8));
    if (json) {
      terminal
          .out()
          .println(
              Json.object(
                  "method", request.method(), "url", url, "headers", headers, "body", body));
      return;
    }
    terminal.out().println(request.method() + " " + url);
    headers.forEach((name, value) -> terminal.out().println(name + ": " + value));
    terminal.out().println(body.isEmpty() ? "" : "\n" + body + "\n");
  }

  private static Sink find(Config config, String name) {
    List<String> names = config.sinks().stream().map(Sink::name).toList();
    if (!names.contains(name)) {
      throw new InvalidInputException(
          "there is no sink \"" + name + "\"" + Spelling.suggest(name, names));
    }
    Sink sink = config.sinks().get(names.indexOf(name));
    if (!List.of("webhook", "command").contains(sink.type())) {
      throw new InvalidInputException(
          "%s is of type %s; --sink shows what a webhook or a command would be given"
              .formatted(name, sink.type()));
    }
    return sink;
  }

  private List<Envelope> read(String file, String source) {
    byte[] bytes = terminal.read(file, MAX_BYTES);
    try {
      List<Json> events =
          JsonReader.parseAll(Text.decode(bytes, UTF_8), MAX_EVENTS + 1).stream()
              .flatMap(value -> value.isArray() ? value.elements() : Stream.of(value))
              .toList();
      if (events.isEmpty() || events.size() > MAX_EVENTS) {
        throw new InvalidInputException("expected from 1 to " + MAX_EVENTS + " events");
      }
      List<Envelope> envelopes = new ArrayList<>();
      events.forEach(event -> envelopes.add(envelope(event, envelopes.size() + 1, source)));
      return envelopes;

    } catch (InvalidInputException e) {
      throw e.at(file);
    }
  }

  /** What an event lacks of an envelope is made up, as a gateway would make it. */
  private static Envelope envelope(Json written, long number, String source) {
    if (!written.at("event_type").isString()) {
      throw new InvalidInputException(
          "event " + number + " has no event_type; write it as \"lull events --json\" prints one");
    }
    Json occurred = written.at("occurred_at");
    Json created = written.at("created_at");
    Event event =
        new Event(
            written.at("event_id").or(Json.of(Event.newId())).asText(),
            written.at("event_type").asText(),
            textOrNull(written.at("entity_id")),
            occurred.isNull() ? null : Times.instant(occurred.asText()),
            written.at("data").or(Json.EMPTY_OBJECT),
            written.at("meta").or(Json.EMPTY_OBJECT));
    return new Envelope(
        whole(written.at("id"), number),
        (int) whole(written.at("source", "id"), 1),
        written.at("source", "name").or(Json.of(source)).asText(),
        created.isNull()
            ? Instant.now().truncatedTo(ChronoUnit.MICROS)
            : Times.instant(created.asText()),
        event,
        textOrNull(written.at("source", "rule")),
        textOrNull(written.at("source", "closed_by")));
  }

  private static @Nullable String textOrNull(Json value) {
    return value.asText().isEmpty() ? null : value.asText();
  }

  private static long whole(Json value, long otherwise) {
    return value.toString().matches("\\d{1,18}") ? value.asLong() : otherwise;
  }
}
