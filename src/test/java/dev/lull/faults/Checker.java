package dev.lull.faults;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestPostgres;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Holds what senders were told, what was stored and what was received against the promises. */
final class Checker {

  private Checker() {}

  /**
   * A released event.
   *
   * @param numbers the sequence numbers that its data carries
   * @param count how many events it stands for
   */
  record Released(long id, String entity, List<Long> numbers, long count) {
    Released(long id, String entity, List<Long> numbers) {
      this(id, entity, numbers, numbers.size());
    }

    static Released of(Json envelope) {
      return new Released(
          envelope.at("id").asLong(),
          envelope.at("entity_id").asText(),
          each(envelope.at("data")).map(Json::asLong).toList(),
          envelope.at("meta", "coalesced_count").or(Json.of(1)).asLong());
    }
  }

  /** A list's elements, or else the value itself. */
  static Stream<Json> each(Json value) {
    return value.isArray() ? value.elements() : Stream.of(value);
  }

  /** The events that the senders' source and the polling one have released, in order of id. */
  static List<Released> stored(DatabaseAddress database) {
    return TestPostgres.query(
            database,
            "SELECT json_build_object('id', id, 'entity_id', entity_id, 'data', data, 'meta', meta) FROM events WHERE source IN ('s', 'polled') ORDER BY id")
        .stream()
        .map(JsonReader::parse)
        .map(Released::of)
        .toList();
  }

  static List<Released> received(Receiver receiver) {
    return receiver.taken().stream().flatMap(Checker::each).map(Released::of).toList();
  }

  static List<String> violations(
      Map<String, Long> acknowledged, List<Released> stored, List<Released> received) {
    return violations(acknowledged, Set.of(), stored, received);
  }

  /**
   * @param acknowledged how many events of each entity, numbered from 0, got a 2xx
   * @param atRisk the ids of the events that the database itself may have lost
   * @param stored in order of id
   * @param received what the receiver took, in order of arrival
   */
  static List<String> violations(
      Map<String, Long> acknowledged,
      Set<String> atRisk,
      List<Released> stored,
      List<Released> received) {
    List<String> found = new ArrayList<>();
    Map<String, List<Long>> numbers = new HashMap<>();
    stored.forEach(
        window ->
            numbers
                .computeIfAbsent(window.entity, entity -> new ArrayList<>())
                .addAll(window.numbers));
    acknowledged.forEach(
        (entity, count) -> {
          List<Long> held = numbers.getOrDefault(entity, List.of());
          Set<Long> survivors = Set.copyOf(held);
          List<Long> expected =
              LongStream.range(0, count)
                  .filter(
                      n -> survivors.contains(n) || !atRisk.contains(Resenders.eventId(entity, n)))
                  .boxed()
                  .toList();
          if (Treatment.of(entity).keepsEveryEvent() && !held.equals(expected)) {
            found.add(
                entity + ": the windows do not hold each acknowledged event once and in order");
          }
        });

    Set<Released> all = Set.copyOf(stored);
    Set<Released> delivered = new HashSet<>();
    Map<String, Long> newest = new HashMap<>();
    for (Released window : received) {
      if (!all.contains(window)) {
        found.add(window.id + " was delivered but is not stored so");
      }
      // A repeat is allowed. A first delivery must not follow a later window's.
      if (delivered.add(window) && newest.merge(window.entity, window.id, Math::max) != window.id) {
        found.add(window.id + " was delivered out of order");
      }
    }
    stored.stream()
        .filter(window -> !delivered.contains(window))
        .forEach(window -> found.add(window.id + " was never delivered"));
    return found;
  }
}
