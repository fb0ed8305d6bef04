package dev.lull.app.admin;

import dev.lull.rules.coalesce.Passing;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.support.database.Sql;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Explains why no rule held an event. Nothing records that, so it is worked out from the rules in
 * force, and only for events that came since those were last edited.
 */
final class PassedEvents {

  private final Map<String, SourceRules> sources = new HashMap<>();

  PassedEvents(Sql sql, List<SourceRules> inForce) {
    Map<String, Instant> editedAt = new HashMap<>();
    sql.forEach(
        "SELECT name, edited_at FROM sources WHERE edited_at IS NOT NULL",
        row -> editedAt.put(row.text("name"), row.instant("edited_at")));
    inForce.forEach(rules -> sources.put(rules.name(), rules.edited(editedAt.get(rules.name()))));
  }

  /** It is empty if the source has no rules, or had other ones at the time. */
  Optional<String> reason(String source, Instant at, String type, @Nullable String entityId) {
    return Optional.ofNullable(sources.get(source))
        .filter(rules -> !rules.rules().isEmpty())
        .filter(rules -> rules.editedAt() != null && !at.isBefore(rules.editedAt()))
        .map(rules -> Passing.reason(rules.rules(), type, entityId));
  }
}
