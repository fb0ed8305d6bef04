package dev.lull.stream.metrics;

import dev.lull.engine.metrics.RuleCounts;
import dev.lull.engine.metrics.RuleMeters;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.stream.config.StreamConfig;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This instance's metrics, and the log lines that events can provoke. */
public final class StreamMeters {

  private static final Logger log = LoggerFactory.getLogger(StreamMeters.class);

  private final MeterRegistry registry;
  private final RuleMeters rules;
  private final Map<List<String>, AtomicLong> openWindows = new ConcurrentHashMap<>();
  private final Map<List<Object>, Counter> deliveries = new ConcurrentHashMap<>();
  private final Throttle notes = new Throttle(Duration.ofMinutes(1));
  private final Throttle rejections = new Throttle(Duration.ofMinutes(1));

  public StreamMeters(MeterRegistry registry, StreamConfig config) {
    this.registry = registry;
    this.rules = new RuleMeters(registry);
    // Series that start at zero let rate() see the first event.
    config.sources().forEach(source -> rules.register(source.rules()));
    config.sources().stream()
        .flatMap(source -> source.rules().rules().stream())
        .forEach(rule -> openWindows(rule.source(), rule.name()));
    for (StreamConfig.Sink sink : config.sinks()) {
      deliveries(sink.name(), DeliveryOutcome.DELIVERED);
      deliveries(sink.name(), DeliveryOutcome.DEAD);
    }
  }

  public void record(RuleCounts counts) {
    rules.record(counts);
  }

  /** The value of a rule's gauge, to which each partition adds its open windows. */
  public AtomicLong openWindows(String source, String rule) {
    return openWindows.computeIfAbsent(
        List.of(source, rule),
        first -> {
          AtomicLong count = new AtomicLong();
          Gauge.builder("lull.open.windows", count::get)
              .description("Open windows in this instance's partitions.")
              .tags("source", source, "rule", rule)
              .register(registry);
          return count;
        });
  }

  public void delivered(String sink, DeliveryOutcome outcome) {
    deliveries(sink, outcome).increment();
  }

  /** Logs a note that the gateway would have sent to the event's sender. */
  public void note(String note) {
    if (notes.allows()) {
      log.warn("Note: {}", note);
    }
  }

  public void noteRejection(String topic) {
    if (rejections.allows()) {
      log.warn("Events are being rejected; topic {} has them, with the reasons", topic);
    }
  }

  private Counter deliveries(String sink, DeliveryOutcome outcome) {
    return deliveries.computeIfAbsent(
        List.of(sink, outcome),
        first ->
            Counter.builder("lull.deliveries")
                .description("Events for a sink. A dead one went to the rejected topic.")
                .tags("sink", sink, "outcome", Text.word(outcome))
                .register(registry));
  }
}
