package dev.lull.pipeline;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Policy;
import dev.lull.coalesce.Rule;
import dev.lull.coalesce.SourceRules;
import dev.lull.database.Sql;
import dev.lull.json.Json;
import dev.lull.text.Text;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The small numbers that stand for sources and policies in the large tables. */
final class Catalog {

  private final Map<String, Integer> sourceIds = new ConcurrentHashMap<>();
  private final Map<Policy, Integer> policyIds = new ConcurrentHashMap<>();
  private final Map<Integer, Policy> policies = new ConcurrentHashMap<>();

  void register(Sql sql, Collection<SourceRules> inlets) {
    for (SourceRules inlet : inlets) {
      // Only a new name may draw an id, or each start would use some up.
      sql.update(
          "INSERT INTO sources (name, dedupe_window) SELECT ?, '0' WHERE NOT EXISTS (SELECT FROM sources WHERE name = ?)",
          inlet.name(),
          inlet.name());
      sql.update(
          "UPDATE sources SET dedupe_window = ?::interval WHERE name = ?",
          inlet.dedupeWindow().toString(),
          inlet.name());
      for (Rule rule : inlet.rules()) {
        String settings = rule.policy().toJson().toString();
        UUID hash = Text.fingerprint(settings);
        sql.update(
            "INSERT INTO policies (hash, settings) VALUES (?, ?) ON CONFLICT DO NOTHING",
            hash,
            settings);
        int id = (int) sql.number("SELECT id FROM policies WHERE hash = ?", hash);
        policyIds.put(rule.policy(), id);
        policies.put(id, rule.policy());
      }
    }
  }

  /** The source may be one that only another node, or an earlier configuration, has. */
  int sourceId(Sql sql, String name) {
    return sourceIds.computeIfAbsent(
        name, unknown -> (int) sql.number("SELECT id FROM sources WHERE name = ?", name));
  }

  /** Of a policy in this node's configuration, which is the only kind that opens windows here. */
  int policyId(Policy policy) {
    return requireNonNull(policyIds.get(policy));
  }

  Policy policy(Sql sql, int id) {
    return policies.computeIfAbsent(
        id,
        unknown ->
            sql.one(
                "SELECT settings FROM policies WHERE id = ?",
                row -> Policy.fromJson(Json.trusted(row.text("settings"))),
                id));
  }
}
