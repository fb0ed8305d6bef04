package dev.lull.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.coalesce.Rule;
import dev.lull.database.Database;
import dev.lull.database.Tallies;
import dev.lull.delivery.SinkStatuses;
import dev.lull.history.EventLog;
import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.types.Source;
import dev.lull.text.InvalidInputException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Overview")
@RestController
@RequestMapping("/api")
class StatusApi {

  private static final int POINTS = 60;

  private final Database database;
  private final Installation installation;

  record Status(
      String version,
      Instant now,
      long nodes,
      long openWindows,
      long lastEventId,
      List<SourceStatus> sources,
      List<SinkStatuses.SinkStatus> sinks) {}

  /** {@code fetch} is null for a source that only takes requests. */
  record SourceStatus(
      String name,
      String type,
      @Nullable String path,
      List<RuleStatus> rules,
      @Nullable FetchStatus fetch) {}

  record RuleStatus(String name, String description, long openWindows) {}

  record Activity(Instant from, long stepSeconds, List<Series> series) {}

  /** The rule is empty for events that none held. */
  record Series(String source, String rule, List<Long> received, List<Long> released) {}

  StatusApi(Database database, Installation installation) {
    this.database = database;
    this.installation = installation;
  }

  @Operation(summary = "Sources, rules and sinks, and how much each holds")
  @GetMapping("/status")
  Status status() {
    return database.transaction(
        sql -> {
          List<Tallies.OpenWindows> open = Tallies.openWindows(sql);
          Map<String, FetchStatus> fetching = installation.fetchStatuses(sql);
          return new Status(
              Installation.version(),
              sql.now(),
              sql.number("SELECT count(*) FROM nodes WHERE alive_until > clock_timestamp()"),
              open.stream().mapToLong(Tallies.OpenWindows::count).sum(),
              EventLog.head(sql),
              installation.sources().stream()
                  .map(source -> status(source, open, fetching.get(source.name())))
                  .toList(),
              installation.sinkStatuses().read(sql));
        });
  }

  @Operation(summary = "Events in and out of each rule, over all nodes, in 60 steps")
  @GetMapping("/activity")
  Activity activity(@RequestParam(defaultValue = "10") int minutes) {
    if (minutes < 2 || minutes > 60) {
      throw new InvalidInputException("minutes must be from 2 to 60");
    }
    long step = minutes * 60L / POINTS;
    return database.transaction(
        sql -> {
          long start = (sql.now().getEpochSecond() / step - (POINTS - 1)) * step;
          Map<List<String>, Series> series = new LinkedHashMap<>();
          sql.forEach(
              """
              SELECT source, rule, floor((date_part('epoch', at) - ?) / ?)::bigint AS point,
                     sum(received) AS received, sum(released) AS released
              FROM activity WHERE at >= ? GROUP BY 1, 2, 3
              """,
              row -> {
                Series line =
                    series.computeIfAbsent(
                        List.of(row.text("source"), row.text("rule")),
                        name -> new Series(name.get(0), name.get(1), zeros(), zeros()));
                if (row.integer("point") < POINTS) {
                  line.received.set(row.integer("point"), row.number("received"));
                  line.released.set(row.integer("point"), row.number("released"));
                }
              },
              start,
              step,
              Instant.ofEpochSecond(start));
          return new Activity(Instant.ofEpochSecond(start), step, List.copyOf(series.values()));
        });
  }

  private static SourceStatus status(
      Source source, List<Tallies.OpenWindows> open, @Nullable FetchStatus fetch) {
    Map<String, Long> counts = new LinkedHashMap<>();
    open.stream()
        .filter(rule -> rule.source().equals(source.name()))
        .forEach(rule -> counts.put(rule.rule(), rule.count()));
    List<RuleStatus> rules = new ArrayList<>();
    for (Rule rule : source.rules().rules()) {
      rules.add(
          new RuleStatus(
              rule.name(),
              rule.policy().describe(),
              requireNonNullElse(counts.remove(rule.name()), 0L)));
    }
    counts.forEach((name, count) -> rules.add(new RuleStatus(name, "no longer configured", count)));
    return new SourceStatus(source.name(), source.type(), source.path(), rules, fetch);
  }

  private static List<Long> zeros() {
    return new ArrayList<>(Collections.nCopies(POINTS, 0L));
  }
}
