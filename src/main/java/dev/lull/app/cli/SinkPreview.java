package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.app.server.Config;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.push.PushSink;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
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
    ((PushSink) sink.kind()).transport().preview(taken).forEach(this::print);
  }

  private void print(SentRequest request) {
    if (request.method().equals(SentRequest.COMMAND)) {
      terminal.out().println(json ? Json.object("command", request.target()) : request.target());
    } else if (json) {
      terminal.out().println(request.toJson());
    } else {
      terminal.out().println(request.method() + " " + request.target());
      request.headers().forEach((name, value) -> terminal.out().println(name + ": " + value));
      terminal.out().println(request.body().isEmpty() ? "" : "\n" + request.body() + "\n");
    }
  }

  private static Sink find(Config config, String name) {
    List<String> names = config.sinks().stream().map(Sink::name).toList();
    if (!names.contains(name)) {
      throw new InvalidInputException(
          "there is no sink \"" + name + "\"" + Spelling.suggest(name, names));
    }
    Sink sink = config.sinks().get(names.indexOf(name));
    if (!(sink.kind() instanceof PushSink)) {
      throw new InvalidInputException(
          "%s is of type %s; --sink shows what Lull would send, and it sends nothing to such a sink"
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
