package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.lull.app.admin.RefusalRepository.LastRefusal;
import dev.lull.engine.Pipeline;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.engine.window.Quarantine;
import dev.lull.engine.window.StuckWindow;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.Watch;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.http.Handshake;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseChange;
import dev.lull.support.database.Sql;
import dev.lull.support.database.Tallies;
import dev.lull.support.text.Text;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Overview")
@RestController
class StatusApi {

  private final Database database;
  private final Installation installation;
  private final Pipeline pipeline;
  private final RefusalRepository refusals;

  record Status(
      String version,
      Instant now,
      long nodes,
      long openWindows,
      long quarantinedWindows,
      List<StuckWindow> stuckWindows,
      long lastEventId,
      List<SourceStatus> sources,
      List<SinkStatuses.SinkStatus> sinks,
      List<LiveNode> liveNodes,
      List<Difference> differences,
      List<AbandonedSlot> abandonedSlots,
      List<UnmatchedFinder.Unmatched> unmatched,
      @Nullable DatabaseChange databaseChange) {}

  /**
   * @param toCopy values that senders showed in recent handshakes with this node, for the operator
   *     to copy
   * @param fetch null for a source that only takes requests
   */
  record SourceStatus(
      String name,
      String type,
      @Nullable String path,
      List<RuleStatus> rules,
      List<WatchStatus> watches,
      @Nullable Instant lastRefusedAt,
      List<Handshake.ToCopy> toCopy,
      @Nullable FetchStatus fetch) {}

  record RuleStatus(String name, String description, long openWindows) {}

  record WatchStatus(String name, String strategy, String description, long waiting, long fired) {}

  record LiveNode(UUID id, String host, Instant startedAt) {}

  StatusApi(
      Database database, Installation installation, Pipeline pipeline, RefusalRepository refusals) {
    this.database = database;
    this.installation = installation;
    this.pipeline = pipeline;
    this.refusals = refusals;
  }

  @Operation(summary = "Nodes, sources, rules and sinks, how much each holds, and what is wrong")
  @Requires(Role.MONITOR)
  @GetMapping("/api/status")
  Status status() {
    return database.transaction(
        sql -> {
          List<Tallies.OpenWindows> open = Tallies.openWindows(sql);
          List<Node.Member> nodes = Node.members(sql);
          return new Status(
              Installation.version(),
              sql.now(),
              nodes.size(),
              open.stream().mapToLong(Tallies.OpenWindows::count).sum(),
              Quarantine.counts(sql).stream().mapToLong(Quarantine.Count::count).sum(),
              StuckWindow.list(sql),
              EventLog.head(sql),
              sources(sql, open),
              installation.sinkStatuses().read(sql),
              nodes.stream()
                  .map(node -> new LiveNode(node.id(), node.host(), node.startedAt()))
                  .toList(),
              Difference.among(nodes),
              AbandonedSlot.list(sql, installation),
              UnmatchedFinder.find(sql, installation.rulesInForce(pipeline), installation.sinks()),
              DatabaseChange.recent(sql).orElse(null));
        });
  }

  private List<SourceStatus> sources(Sql sql, List<Tallies.OpenWindows> open) {
    Map<String, FetchStatus> fetching = installation.fetchStatuses(sql);
    List<WatchedKeys.Count> watched = WatchedKeys.counts(sql);
    Map<String, Instant> refused =
        refusals.findLastOfEachSource().stream()
            .collect(toMap(LastRefusal::source, LastRefusal::at));
    return installation.sources().stream()
        .map(
            source ->
                new SourceStatus(
                    source.name(),
                    source.type(),
                    source.path(),
                    rules(pipeline.inForce(source.name()), open),
                    watches(pipeline.inForce(source.name()), watched),
                    refused.get(source.name()),
                    source.intake().map(intake -> intake.toCopy(Instant.now())).orElse(List.of()),
                    fetching.get(source.name())))
        .toList();
  }

  private static List<WatchStatus> watches(SourceRules source, List<WatchedKeys.Count> counts) {
    List<WatchStatus> watches = new ArrayList<>();
    for (Watch watch : source.watches()) {
      WatchedKeys.Count keys =
          counts.stream()
              .filter(
                  count ->
                      count.source().equals(source.name()) && count.watch().equals(watch.name()))
              .findFirst()
              .orElse(new WatchedKeys.Count(source.name(), watch.name(), 0, 0));
      watches.add(
          new WatchStatus(
              watch.name(),
              Text.word(watch.kind().cause()),
              watch.describe(),
              keys.waiting(),
              keys.fired()));
    }
    return watches;
  }

  private static List<RuleStatus> rules(SourceRules source, List<Tallies.OpenWindows> open) {
    Map<String, Long> counts = new LinkedHashMap<>();
    open.stream()
        .filter(rule -> rule.source().equals(source.name()))
        .forEach(rule -> counts.put(rule.rule(), rule.count()));
    List<RuleStatus> rules = new ArrayList<>();
    for (Rule rule : source.rules()) {
      rules.add(
          new RuleStatus(
              rule.name(),
              rule.policy().describe(),
              requireNonNullElse(counts.remove(rule.name()), 0L)));
    }
    counts.forEach((name, count) -> rules.add(new RuleStatus(name, "no longer configured", count)));
    return rules;
  }
}
