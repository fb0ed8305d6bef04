package dev.lull.rules.coalesce;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.Signal;
import dev.lull.rules.watch.WatchKey;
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
 * What a simulation did: totals for each rule and watch, and the inputs and outputs of the first
 * few keys.
 */
public final class Trace {

  private static final int MAX_INPUTS = 5000;

  private final int maxKeys;
  private final Map<String, Totals> totals = new LinkedHashMap<>();
  private final Map<String, WatchTotals> watchTotals = new LinkedHashMap<>();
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

  /** The counts of one watch. {@code seen} includes cancels, and {@code fired} repeats. */
  public record WatchTotals(long seen, long fired, long resolved) {
    WatchTotals plus(WatchTotals more) {
      return new WatchTotals(seen + more.seen, fired + more.fired, resolved + more.resolved);
    }
  }

  /**
   * For a watch, the outcome is {@code DROPPED} if the event cancels, and otherwise {@code HELD}.
   */
  public record Input(Instant at, Outcome outcome, @Nullable String value) {}

  public record Span(
      Instant openedAt, Instant closedAt, long count, boolean reverted, boolean cancelled) {}

  /**
   * @param value the result of the rule's {@code value}, or the type that a watch released
   * @param cause as in {@code source.closed_by}
   */
  public record Output(Instant at, long count, @Nullable String value, String cause) {}

  /** One key of a rule or, with no windows, of a watch. */
  public record KeyTrace(
      String rule,
      boolean watch,
      String key,
      List<Input> inputs,
      List<Span> windows,
      List<Output> outputs) {

    /** Whether the trace is at its limit, so that the key may have had more events. */
    public boolean full() {
      return Math.max(inputs.size(), outputs.size()) >= MAX_INPUTS;
    }
  }

  public Trace(int maxKeys) {
    this.maxKeys = maxKeys;
  }

  public Map<String, Totals> totals() {
    return totals;
  }

  public Map<String, WatchTotals> watchTotals() {
    return watchTotals;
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
                        openedAt(window, trace),
                        edge.at(),
                        window.count(),
                        reverted,
                        edge.cancelled()));
              }
              if (edge.releases()) {
                String value =
                    key.rule().valueOf(requireNonNull(window.contents().held()), note -> {});
                trace.outputs.add(
                    new Output(edge.at(), edge.count(), value, Text.word(edge.closedBy())));
              }
            });
  }

  void recordSignal(Signal signal, Instant at) {
    watchTotals.merge(signal.key().watch(), new WatchTotals(1, 0, 0), WatchTotals::plus);
    Input input = new Input(at, signal.cancels() ? Outcome.DROPPED : Outcome.HELD, null);
    traceOf(signal.key()).ifPresent(trace -> trace.inputs.add(input));
  }

  void recordNotice(Notice notice) {
    int resolved = notice.cause() == Notice.Cause.RESOLVED ? 1 : 0;
    watchTotals.merge(
        notice.key().watch(), new WatchTotals(0, 1 - resolved, resolved), WatchTotals::plus);
    Output output =
        new Output(notice.at(), notice.state().count(), notice.type(), Text.word(notice.cause()));
    traceOf(notice.key()).ifPresent(trace -> trace.outputs.add(output));
  }

  /** Under {@code first_and_rest} a window's times leave out the event that opened it. */
  private static Instant openedAt(Window window, KeyTrace trace) {
    return window.policy().emit() == Policy.Emit.FIRST_AND_REST && !trace.outputs.isEmpty()
        ? trace.outputs.get(trace.outputs.size() - 1).at
        : window.firstSeenAt();
  }

  private Totals totalsOf(String rule) {
    return totals.computeIfAbsent(rule, name -> new Totals());
  }

  private Optional<KeyTrace> traceOf(Arrival arrival) {
    return traceOf(arrival.keyId(), arrival.ruleName(), false, arrival.key());
  }

  private Optional<KeyTrace> traceOf(WatchKey key) {
    return traceOf(key.id(), key.watch(), true, key.key());
  }

  private Optional<KeyTrace> traceOf(UUID id, String name, boolean watch, String key) {
    if (keys.size() < maxKeys && !keys.containsKey(id)) {
      keys.put(
          id,
          new KeyTrace(name, watch, key, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
    }
    Optional<KeyTrace> trace = Optional.ofNullable(keys.get(id)).filter(kept -> !kept.full());
    truncated |= trace.isEmpty();
    return trace;
  }
}
