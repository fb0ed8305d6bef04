package dev.lull.source;

import dev.lull.rules.coalesce.Simulation;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.io.Reader;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Recorded events in Lull's format, each of which arrives when it occurred. */
public final class Recording {

  private Recording() {}

  /** Streams NDJSON or an array into a simulation. */
  public static void play(
      String source, DropAndRedact dropAndRedact, Reader text, Simulation simulation) {
    read(text, json -> accept(source, dropAndRedact, json, simulation), count -> {});
  }

  public static void accept(
      String source, DropAndRedact dropAndRedact, Json json, Simulation simulation) {
    Incoming incoming = LullFormat.draft(json).toIncoming(source);
    simulation.accept(dropAndRedact.apply(incoming), arrival(incoming.event(), json));
  }

  /** Streams NDJSON or an array, and reports the count after each event. */
  public static void read(Reader text, Consumer<Json> events, LongConsumer progress) {
    AtomicLong count = new AtomicLong();
    JsonReader.forEach(
        text,
        json -> {
          try {
            events.accept(json);
          } catch (InvalidInputException e) {
            throw e.at("event " + (count.get() + 1));
          }
          progress.accept(count.incrementAndGet());
        });
  }

  /** An exported envelope of an event that had no time of its own still has its release time. */
  private static Instant arrival(Event event, Json json) {
    if (event.occurredAt() != null) {
      return event.occurredAt();
    }
    if (json.at("created_at").isNull()) {
      throw new InvalidInputException(
          "occurred_at is missing, and a simulation needs it as the time of arrival");
    }
    return Times.instant(json.at("created_at").asText());
  }
}
