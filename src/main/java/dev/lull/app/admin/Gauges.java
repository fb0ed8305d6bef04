package dev.lull.app.admin;

import static java.util.Objects.requireNonNullElse;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.engine.window.Quarantine;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.support.database.DatabaseChange;
import dev.lull.support.database.Sql;
import dev.lull.support.database.Tallies;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One reading of the gauges that come from the database, and so are the same on every node. */
final class Gauges {

  private enum Gauge {
    DATABASE_UP("Whether the database answered this scrape."),
    DATABASE_CHANGED_SECONDS("The Unix time of a restore or failover in the last week; 0 if none."),
    OPEN_WINDOWS("Open windows."),
    QUARANTINED_WINDOWS("Windows that could not be closed, and wait for an operator."),
    WATCHED_KEYS("Keys that a watch waits on, or has fired for and not resolved."),
    SOURCE_UP("Whether a source that fetches is polling or connected."),
    SOURCE_LAST_SUCCESS_SECONDS(
        "The Unix time at which a source last had all that there was; 0 if never."),
    SOURCE_RETAINED_WAL_BYTES("The log that a source's replication slot holds back."),
    SOURCE_LAG_BYTES("The log that a source's server has written since the source's position."),
    SOURCE_ABANDONED_SLOTS("Replication slots of sources that are no longer configured."),
    SINK_BACKLOG("Events that the sink still owes."),
    SINK_OLDEST_SECONDS("Age of the oldest event that the sink owes."),
    DEAD_LETTERS("Dead letters that wait for an operator."),
    CONFIG_DIFFERENCES("Sources and sinks that the live nodes do not all run alike.");

    final String help;

    Gauge(String help) {
      this.help = help;
    }
  }

  /** The gauges as they are registered with Micrometer. */
  static final class Registered {
    private final Map<Gauge, MultiGauge> gauges = new EnumMap<>(Gauge.class);

    Registered(MeterRegistry registry) {
      for (Gauge gauge : Gauge.values()) {
        String name = "lull." + Text.word(gauge).replace('_', '.');
        gauges.put(gauge, MultiGauge.builder(name).description(gauge.help).register(registry));
      }
    }

    /** Publishes a reading, and removes any series that the reading does not have. */
    void show(Gauges reading) {
      gauges.forEach(
          (gauge, registered) -> {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            reading
                .values
                .getOrDefault(gauge, Map.of())
                .forEach((tags, value) -> rows.add(MultiGauge.Row.of(tags, value)));
            registered.register(rows, true);
          });
    }
  }

  private final Map<Gauge, Map<Tags, Number>> values = new EnumMap<>(Gauge.class);

  private Gauges(boolean databaseUp) {
    set(Gauge.DATABASE_UP, Tags.empty(), databaseUp ? 1 : 0);
  }

  static Gauges withoutDatabase() {
    return new Gauges(false);
  }

  static Gauges read(Sql sql, Installation installation) {
    Gauges gauges = new Gauges(true);
    gauges.set(
        Gauge.DATABASE_CHANGED_SECONDS,
        Tags.empty(),
        DatabaseChange.recent(sql).map(change -> change.noticedAt().getEpochSecond()).orElse(0L));
    gauges.readWindows(sql, installation);
    gauges.readWatches(sql, installation);
    gauges.readSources(sql, installation);
    gauges.readSinks(sql, installation);
    gauges.set(Gauge.CONFIG_DIFFERENCES, Tags.empty(), Difference.among(Node.members(sql)).size());
    return gauges;
  }

  private void readWindows(Sql sql, Installation installation) {
    // A rule with no windows reports zero, so that its chart has no gap.
    installation.sources().stream()
        .flatMap(source -> source.rules().rules().stream())
        .forEach(
            rule -> {
              set(Gauge.OPEN_WINDOWS, ofRule(rule.source(), rule.name()), 0);
              set(Gauge.QUARANTINED_WINDOWS, ofRule(rule.source(), rule.name()), 0);
            });
    Tallies.openWindows(sql)
        .forEach(open -> set(Gauge.OPEN_WINDOWS, ofRule(open.source(), open.rule()), open.count()));
    Quarantine.counts(sql)
        .forEach(
            held ->
                set(Gauge.QUARANTINED_WINDOWS, ofRule(held.source(), held.rule()), held.count()));
  }

  private void readWatches(Sql sql, Installation installation) {
    Stream<WatchedKeys.Count> zeros =
        installation.sources().stream()
            .flatMap(source -> source.rules().watches().stream())
            .map(watch -> new WatchedKeys.Count(watch.source(), watch.name(), 0, 0));
    Stream.concat(zeros, WatchedKeys.counts(sql).stream())
        .forEach(
            count -> {
              Tags watch = Tags.of("source", count.source(), "watch", count.watch());
              set(Gauge.WATCHED_KEYS, watch.and("state", "waiting"), count.waiting());
              set(Gauge.WATCHED_KEYS, watch.and("state", "fired"), count.fired());
            });
  }

  private void readSources(Sql sql, Installation installation) {
    installation
        .fetchStatuses(sql)
        .forEach(
            (name, status) -> {
              Tags source = Tags.of("source", name);
              set(Gauge.SOURCE_UP, source, status.state().isUp() ? 1 : 0);
              set(
                  Gauge.SOURCE_LAST_SUCCESS_SECONDS,
                  source,
                  requireNonNullElse(status.lastSuccessAt(), Instant.EPOCH).getEpochSecond());
              if (status.slot() != null) {
                set(Gauge.SOURCE_RETAINED_WAL_BYTES, source, status.slot().retainedWalBytes());
                set(Gauge.SOURCE_LAG_BYTES, source, status.slot().lagBytes());
              }
            });
    set(Gauge.SOURCE_ABANDONED_SLOTS, Tags.empty(), AbandonedSlot.list(sql, installation).size());
  }

  private void readSinks(Sql sql, Installation installation) {
    for (SinkStatuses.SinkStatus status : installation.sinkStatuses().read(sql)) {
      if (status.queues()) {
        Tags sink = Tags.of("sink", status.name());
        set(Gauge.SINK_BACKLOG, sink, status.backlog());
        set(Gauge.SINK_OLDEST_SECONDS, sink, status.oldestSeconds());
        set(Gauge.DEAD_LETTERS, sink, status.deadLetters());
      }
    }
  }

  private void set(Gauge gauge, Tags tags, Number value) {
    values.computeIfAbsent(gauge, first -> new HashMap<>()).put(tags, value);
  }

  private static Tags ofRule(String source, String rule) {
    return Tags.of("source", source, "rule", rule);
  }
}
