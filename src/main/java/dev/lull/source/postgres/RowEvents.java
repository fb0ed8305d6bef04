package dev.lull.source.postgres;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.Mapping;
import dev.lull.source.fetch.Progress;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** Turns rows into events, and applies the source's {@code map}. */
final class RowEvents {

  private static final int MAX_CHARS = 25 << 20;
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

  /** What the events of one table in one transaction share. */
  record RowSource(TableName table, List<String> key, Instant at, Json meta) {

    RowSource(TableName table, List<String> key, Instant at, LogSequenceNumber lsn) {
      this(table, key, at, Json.object("table", table.toString(), "lsn", lsn.asString()));
    }
  }

  private final Progress progress;
  private final @Nullable Mapping mapping;

  RowEvents(Progress progress, @Nullable Mapping mapping) {
    this.progress = progress;
    this.mapping = mapping;
  }

  void emit(List<RowChange> changes) {
    RowChange last = null;
    RowSource source = null;
    for (RowChange change : changes) {
      if (last == null
          || source == null
          || !last.relation.equals(change.relation)
          || !last.transaction.equals(change.transaction)) {
        source =
            new RowSource(
                change.relation.table.name(),
                change.relation.key,
                change.transaction.committedAt(),
                change.transaction.lsn());
      }
      emit(source, change);
      last = change;
    }
  }

  void emitRead(RowSource source, Json row) {
    emit(source, RowAction.READ, row, Json.NULL, List.of());
  }

  private void emit(RowSource source, RowChange change) {
    Relation relation = change.relation;
    Json row = change.row == null ? Json.EMPTY_OBJECT : relation.toJson(change.row, false);
    Json old = change.old == null ? Json.NULL : relation.toJson(change.old, !relation.logsOldRows);
    boolean changesKey =
        change.action == RowAction.UPDATED
            && !old.isNull()
            && !source.key.stream().allMatch(column -> row.at(column).equals(old.at(column)));
    if (changesKey) {
      emit(source, RowAction.DELETED, old, old, List.of());
      emit(source, RowAction.INSERTED, row, Json.NULL, change.unavailable);
    } else {
      emit(
          source,
          change.action,
          change.action == RowAction.DELETED ? old : row,
          old,
          change.unavailable);
    }
  }

  private void emit(
      RowSource source, RowAction action, Json row, Json old, List<String> unavailable) {
    String type = action.eventType(source.table);
    String entity = action == RowAction.TRUNCATED ? source.table.toString() : entity(source, row);
    if (row.length() + old.length() > MAX_CHARS) {
      Event empty = new Event(Event.newId(), type, entity, source.at, Json.NULL, source.meta);
      progress.emit(new Incoming(empty, null).reject("the row is larger than 25 MB"));
      return;
    }
    Json meta = meta(source, old, unavailable);
    if (mapping == null) {
      // The event needs no dedupe id, since it commits together with its position in the log.
      progress.emit(
          new Incoming(new Event(Event.newId(), type, entity, source.at, row, meta), null));
      return;
    }
    Draft draft = new Draft(row).type(type).entity(entity).time(source.at);
    draft.meta = meta;
    Expression.Scope scope =
        name ->
            switch (name) {
              case "old" -> JsonValues.of(old);
              case "table" -> source.table.toString();
              default -> action.word;
            };
    try {
      mapping.apply(draft, scope, progress::emit);
    } catch (InvalidInputException e) {
      draft.flaw = e.getMessage();
      progress.emit(draft);
    }
  }

  /** Null for a table without a key, whose rows cannot be told apart. */
  private static @Nullable String entity(RowSource source, Json row) {
    StringBuilder entity = new StringBuilder(source.table.toString());
    source.key.forEach(column -> entity.append(':').append(row.at(column).asText()));
    return source.key.isEmpty() ? null : entity.toString();
  }

  private Json meta(RowSource source, Json old, List<String> unavailable) {
    if (old.isNull() && unavailable.isEmpty()) {
      return source.meta;
    }
    Map<String, Json> meta = source.meta.members();
    if (!old.isNull()) {
      meta.put("old", progress.mayKeep("data") ? old : withoutRedacted(old));
    }
    if (!unavailable.isEmpty()) {
      meta.put("unavailable", Json.of(unavailable));
    }
    return Json.of(meta);
  }

  /** A column that {@code redact} touches in the data must not come back in {@code meta.old}. */
  private Json withoutRedacted(Json old) {
    Map<String, Json> columns = old.members();
    columns
        .keySet()
        .removeIf(name -> !PLAIN_NAME.matcher(name).matches() || !progress.mayKeep("data." + name));
    return Json.of(columns);
  }
}
