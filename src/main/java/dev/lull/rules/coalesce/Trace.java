package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a simulation did: totals for each rule, and the inputs and outputs of the first few keys.
 */
public final class Trace {

  private static final int MAX_INPUTS = 5000;

  private final int maxKeys;
  private final Map<String, Totals> totals = new LinkedHashMap<>();
  private final Map<UUID, KeyTrace> keys = new LinkedHashMap<>();
  private boolean truncated;

  /** The counts of one rule. Events that no rule held are under the empty name. */
  public static final class Totals {
    private final Map<Outcome, Long> outcomes = new EnumMap<>(Outcome.class);
    private final Map<String, Long> rejections = new LinkedHashMap<>();
    private long released;
    private long reverted;

    public long received() {
      return outcomes.values().stream().mapToLong(Long::longValue).sum();
    }

    public long count(Outcome outcome) {
      return outcomes.getOrDefault(outcome, 0L);
    }

    /** The counts by each outcome's name. */
    public Map<String, Long> outcomes() {
      Map<String, Long> named = new LinkedHashMap<>();
      outcomes.forEach((outcome, count) -> named.put(Text.word(outcome), count));
      return named;
    }

    public long released() {
      return released + count(Outcome.PASSED);
    }

    /** Windows that went quiet on the value they started from. */
    public long reverted() {
      return reverted;
    }

    /** The first few reasons for rejection, with how often each was given. */
    public Map<String, Long> rejections() {
      return rejections;
    }
  }

  public record Input(Instant at, Outcome outcome, @Nullable String value) {}

  public record Span(
      Instant openedAt, Instant closedAt, long count, boolean reverted, boolean cancelled) {}

  public record Output(Instant at, long count, @Nullable String value) {}

  public record KeyTrace(
      String rule, String key, List<Input> inputs, List<Span> windows, List<Output> outputs) {

    /** Whether the trace is at its limit, so that the key may have had more events. */
    public boolean full() {
      return inputs.size() >= MAX_INPUTS;
    }
  }

  public Trace(int maxKeys) {
    this.maxKeys = maxKeys;
  }

  public Map<String, Totals> totals() {
    return totals;
  }

  public List<KeyTrace> keys() {
    return List.copyOf(keys.values());
  }

  /** Whether there were more keys, or more events of one key, than are kept. */
  public boolean truncated() {
    return truncated;
  }

  void recordArrival(Route route, Outcome outcome, Instant at) {
    Totals counts = totalsOf(route.ruleName());
    counts.outcomes.merge(outcome, 1L, Long::sum);
    if (route instanceof Route.Reject reject
        && (counts.rejections.size() < 5 || counts.rejections.containsKey(reject.reason()))) {
      counts.rejections.merge(reject.reason(), 1L, Long::sum);
    }
    if (route instanceof Arrival arrival) {
      traceOf(arrival)
          .ifPresent(trace -> trace.inputs.add(new Input(at, outcome, arrival.value())));
    }
  }

  void recordEdge(Arrival key, Edge edge) {
    Window window = edge.window();
    boolean reverted = edge.reverted();
    Totals counts = totalsOf(key.ruleName());
    counts.released += edge.releases() ? 1 : 0;
    counts.reverted += reverted ? 1 : 0;
    traceOf(key)
        .ifPresent(
            trace -> {
              if (edge.closing()) {
                trace.windows.add(
                    new Span(
                        window.firstSeenAt(),
                        edge.at(),
                        window.count(),
                        reverted,
                        edge.cancelled()));
              }
              if (edge.releases()) {
                String value =
                    key.rule().valueOf(requireNonNull(window.contents().held()), note -> {});
                trace.outputs.add(new Output(edge.at(), edge.count(), value));
              }
            });
  }

  private Totals totalsOf(String rule) {
    return totals.computeIfAbsent(rule, name -> new Totals());
  }

  private Optional<KeyTrace> traceOf(Arrival key) {
    if (keys.size() < maxKeys) {
      keys.computeIfAbsent(
          key.keyId(),
          id ->
              new KeyTrace(
                  key.ruleName(),
                  key.key(),
                  new ArrayList<>(),
                  new ArrayList<>(),
                  new ArrayList<>()));
    }
    Optional<KeyTrace> trace =
        Optional.ofNullable(keys.get(key.keyId())).filter(kept -> !kept.full());
    truncated |= trace.isEmpty();
    return trace;
  }
}
