package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNull;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.queue.QueueClass;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The attempts that are under way, and whether another may start. Nothing tells beforehand which
 * entities the receiver will hang on, so some slots are kept for when it does: the transport's
 * spare ones or, under a hard limit, the last quarter.
 */
final class ConcurrencyLimiter {

  /** When an attempt hangs, as long as none has succeeded to compare it with. */
  private static final Duration FIRST_HANG = Duration.ofMillis(500);

  /** A flow counts as one that shares the sink until this long after its last attempt began. */
  private static final Duration SHARED_FOR = Duration.ofSeconds(10);

  private final SinkHealth health;
  private final int concurrency;
  private final int spare;
  private final int usual;

  /** In the order of their starts. */
  private final Map<Outgoing, Shipment> inFlight = new LinkedHashMap<>();

  private final Map<Integer, Use> flows = new HashMap<>();
  private int retries;

  /** What a flow has of the slots. */
  private static final class Use {
    int held;

    /** Starts from what it holds, and grows with each success while more waits and none fails. */
    int earned;

    Instant lastStart = Instant.MIN;
  }

  ConcurrencyLimiter(Transport transport, SinkHealth health) {
    this.health = health;
    this.concurrency = transport.concurrency();
    this.spare = transport.spareSlots();
    this.usual = spare > 0 ? concurrency : concurrency - concurrency / 4;
  }

  boolean areAllFree() {
    return inFlight.isEmpty();
  }

  /** Whether a flow's next attempt may start. */
  boolean admit(int flow, Instant now) {
    // Retries get half of the slots, so that entities which keep failing leave room for the rest.
    if (areAllTaken()
        || (flow == QueueClass.RETRIES && retries >= Math.max(1, health.slots() / 2))) {
      return false;
    }
    int kept = inFlight.size() - usual;
    if (kept < 0) {
      return true;
    }
    if (spare == 0) {
      return heldBy(flow) < fairShare(flow, now);
    }
    // A spare slot stands in for one that hangs. Before any success, all may just be slow.
    return (flow == QueueClass.PROBES || health.hangsAfter().isPresent()) && hang(kept + 1, now);
  }

  /**
   * Whether the newest run may start though its flow may not, provided that it is {@linkplain
   * #isNewerThanAll newer than all} that are under way. If it hangs too, those that came with it
   * take no more slots, and later ones still find one.
   */
  boolean admitNewest(Instant now) {
    return !areAllTaken() && (spare == 0 || health.hangsAfter().isEmpty()) && hang(usual, now);
  }

  int heldBy(int flow) {
    Use use = flows.get(flow);
    return use == null ? 0 : use.held;
  }

  boolean isNewerThanAll(LanePrefix run) {
    return inFlight.values().stream()
        .flatMap(shipment -> shipment.runs().stream())
        .allMatch(other -> LanePrefix.BY_AGE.compare(other, run) < 0);
  }

  void take(Shipment shipment) {
    inFlight.put(shipment.outgoing(), shipment);
    Use use = flows.computeIfAbsent(shipment.flow(), first -> new Use());
    use.held++;
    use.lastStart = shipment.startedAt();
    Instant since = shipment.startedAt().minus(SHARED_FOR);
    flows.values().removeIf(other -> other.held == 0 && other.lastStart.isBefore(since));
    retries += shipment.isRetry() ? 1 : 0;
  }

  void free(Result result, boolean moreWaits) {
    Shipment shipment = result.shipment();
    inFlight.remove(shipment.outgoing());
    Use use = requireNonNull(flows.get(shipment.flow()));
    use.earned =
        moreWaits && result.attempt().verdict() == Verdict.DELIVERED
            ? Math.min(concurrency, Math.max(use.earned, use.held) + 1)
            : 0;
    use.held--;
    retries -= shipment.isRetry() ? 1 : 0;
  }

  void cancelAll() {
    inFlight.keySet().forEach(Outgoing::cancel);
  }

  private boolean areAllTaken() {
    int allowed = health.slots();
    return inFlight.size() >= (allowed < concurrency ? allowed : concurrency + spare);
  }

  /**
   * Under a hard limit, a flow may take kept slots until it holds this many in all: a few, or what
   * it has earned while the receiver answers, up to an equal part.
   */
  private int fairShare(int flow, Instant now) {
    int few = flow == QueueClass.RETRIES ? 0 : Math.max(1, concurrency / 16);
    Use use = flows.get(flow);
    return use == null || hang(usual, now)
        ? few
        : Math.max(few, Math.min(use.earned, concurrency / flows.size()));
  }

  /** Whether so many attempts hang. */
  private boolean hang(int count, Instant now) {
    Instant ifBefore = now.minus(health.hangsAfter().orElse(FIRST_HANG));
    return inFlight.size() >= count
        && inFlight.values().stream()
            .limit(count)
            .allMatch(shipment -> shipment.startedAt().isBefore(ifBefore));
  }
}
