package dev.lull.sink.delivery;

import static java.util.Objects.requireNonNull;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what becomes of a sink's events, and logs what an operator must not miss. */
public final class DeliveryCounters {

  private static final Logger log = LoggerFactory.getLogger(DeliveryCounters.class);

  private final String sink;
  private final Map<DeliveryOutcome, Counter> counters = new EnumMap<>(DeliveryOutcome.class);
  private final Throttle logging = new Throttle(Duration.ofSeconds(5));
  private long unloggedDead;
  private long unloggedExpired;

  public DeliveryCounters(String sink, MeterRegistry registry) {
    this.sink = sink;
    for (DeliveryOutcome outcome : DeliveryOutcome.values()) {
      counters.put(
          outcome,
          Counter.builder("lull.deliveries")
              .description("Deliveries, by how they ended. A failed one is tried again.")
              .tags("sink", sink, "outcome", Text.word(outcome))
              .register(registry));
    }
  }

  public synchronized void record(DeliveryOutcome outcome, int count) {
    requireNonNull(counters.get(outcome)).increment(count);
    unloggedDead += outcome == DeliveryOutcome.DEAD ? count : 0;
    unloggedExpired += outcome == DeliveryOutcome.EXPIRED ? count : 0;
    if (unloggedDead + unloggedExpired > 0 && logging.allows()) {
      if (unloggedDead > 0) {
        log.warn("Sink {} has new dead letters ({}); \"lull dead\" lists them", sink, unloggedDead);
      }
      if (unloggedExpired > 0) {
        log.warn("Sink {} dropped {} events that had expired", sink, unloggedExpired);
      }
      unloggedDead = 0;
      unloggedExpired = 0;
    }
  }
}
