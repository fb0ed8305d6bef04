package dev.lull.engine.retention;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.lull.engine.history.StageCopies.Copy;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Sql;
import dev.lull.support.text.Text;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One stage's copies of released events that have been erased, whole or in part. */
final class ErasedCopies implements Erased {

  private static final String MATCHES =
      """
      source = :source AND (left(event_id, 100) COLLATE "C", event_id, coalesce(entity_id, '')) IN (
        SELECT left(copy, 100), copy, entity FROM unnest(:ids::text[], :entities::text[]) AS copies (copy, entity))
      """;

  private final String stage;
  private final List<Copy> copies;
  private final Set<Name> names = new LinkedHashSet<>();

  private record Name(String entityId, String eventId) {
    static Name of(@Nullable String entityId, String eventId) {
      return new Name(requireNonNullElse(entityId, ""), eventId);
    }
  }

  ErasedCopies(String stage, List<Copy> copies) {
    this.stage = stage;
    this.copies = copies;
    for (Copy copy : copies) {
      // Under "emit: both", a released event's id ends in ":first" or ":last".
      for (String edge : List.of("", ":first", ":last")) {
        names.add(Name.of(copy.entityId(), copy.eventId() + edge));
      }
    }
  }

  @Override
  public String source() {
    return stage;
  }

  @Override
  public JdbcClient.StatementSpec statement(Sql sql, String text) {
    return sql.named(text.formatted(MATCHES))
        .param("source", Text.storable(stage))
        .param("ids", column(Name::eventId))
        .param("entities", column(Name::entityId));
  }

  @Override
  public boolean owns(@Nullable String entityId, String eventId) {
    return names.contains(Name.of(entityId, eventId));
  }

  /** How many of the copies joined each window. */
  Map<UUID, Long> joinedWindows() {
    return copies.stream()
        .filter(copy -> copy.window() != null)
        .collect(groupingBy(copy -> requireNonNull(copy.window()), counting()));
  }

  /** The released events that list any of the copies among others. */
  Set<Long> collections(Sql sql) {
    return new HashSet<>(
        sql.list(
            "SELECT id FROM events WHERE window_id = ANY (?) AND window_count > 1",
            row -> row.number("id"),
            Columns.of(copies.stream().filter(Copy::collected).toList()).uuid(Copy::window)));
  }

  private String[] column(Function<Name, String> part) {
    return names.stream().map(part).map(Text::storable).toArray(String[]::new);
  }
}
