package dev.lull.engine.metrics;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.Watch;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This node's counters and histograms of events in and out. */
public final class RuleMeters {

  private static final Duration[] HOLD_BUCKETS =
      durations("100ms,500ms,1s,2.5s,5s,10s,30s,1m,2m,5m,15m,1h,6h");
  private static final Duration[] LAG_BUCKETS =
      durations("1ms,2.5ms,5ms,10ms,25ms,50ms,100ms,250ms,1s,5s,30s,5m");

  private final MeterRegistry registry;
  private final Timer promotionLag;
  private final Map<RuleCounts.RuleName, Meters> meters = new ConcurrentHashMap<>();

  private record Meters(Map<Outcome, Counter> received, Counter released, @Nullable Timer hold) {}

  public RuleMeters(MeterRegistry registry) {
    this.registry = registry;
    this.promotionLag =
        Timer.builder("lull.promotion.lag")
            .description("Time from a window's deadline to its promotion.")
            .serviceLevelObjectives(LAG_BUCKETS)
            .register(registry);
  }

  /** Starts a source's series at zero, which lets rate() see the first event. */
  public void register(SourceRules source) {
    metersOf(new RuleCounts.RuleName(source.name(), ""));
    source.rules().forEach(rule -> metersOf(new RuleCounts.RuleName(source.name(), rule.name())));
    for (Watch watch : source.watches()) {
      for (Notice.Cause cause :
          List.of(watch.kind().cause(), Notice.Cause.REPEAT, Notice.Cause.RESOLVED)) {
        counterOf(new RuleCounts.WatchEvents(source.name(), watch.name(), Text.word(cause)));
      }
    }
  }

  public void record(RuleCounts counts) {
    counts.promotionLags.forEach(promotionLag::record);
    counts.notices.forEach((events, count) -> counterOf(events).increment(count));
    counts.rules.forEach(
        (name, ofRule) -> {
          Meters rule = metersOf(name);
          ofRule.outcomes.forEach(
              (outcome, count) -> requireNonNull(rule.received.get(outcome)).increment(count));
          rule.released.increment(ofRule.released);
          if (rule.hold != null) {
            ofRule.holds.forEach(rule.hold::record);
          }
        });
  }

  private Counter counterOf(RuleCounts.WatchEvents events) {
    return Counter.builder("lull.watch.events")
        .description("Events that watches released, by cause.")
        .tags("source", events.source(), "watch", events.watch(), "cause", events.cause())
        .register(registry);
  }

  private Meters metersOf(RuleCounts.RuleName name) {
    return meters.computeIfAbsent(name, this::create);
  }

  private Meters create(RuleCounts.RuleName name) {
    Map<Outcome, Counter> received = new EnumMap<>(Outcome.class);
    for (Outcome outcome : Outcome.values()) {
      received.put(
          outcome,
          Counter.builder("lull.events.received")
              .description("Events that reached ingest, by what became of them.")
              .tags("source", name.source(), "outcome", Text.word(outcome))
              .register(registry));
    }
    Counter released =
        Counter.builder("lull.events.released")
            .description("Events released to the sinks.")
            .tag("source", name.source())
            .register(registry);
    Timer.Builder hold =
        Timer.builder("lull.hold")
            .description("Time from the held event's arrival to its release, outages left out.")
            .tags("source", name.source(), "rule", name.rule())
            .serviceLevelObjectives(HOLD_BUCKETS);
    return new Meters(received, released, name.rule().isEmpty() ? null : hold.register(registry));
  }

  private static Duration[] durations(String list) {
    return Arrays.stream(list.split(",")).map(Times::duration).toArray(Duration[]::new);
  }
}
