package dev.lull.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.delivery.Attempt.Verdict;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;

/** Decides what the results of attempts mean for their events. */
final class Settlement {

  /** An event on which the transport itself throws this often will not do better. */
  private static final int MAX_BREAKDOWNS = 5;

  private final PushSink sink;
  private final SinkClock.Time time;
  private final Map<DeliveryOutcome, List<Long>> ended = new EnumMap<>(DeliveryOutcome.class);
  private final List<DeliveryQueue.Retry> retries = new ArrayList<>();
  private final List<DeliveryQueue.Dead> dead = new ArrayList<>();
  private final List<FailedAttempts.Failure> failures = new ArrayList<>();

  Settlement(PushSink sink, List<Result> results, SinkClock.Time time) {
    this.sink = sink;
    this.time = time;
    results.forEach(this::add);
  }

  void write(DeliveryQueue queue) {
    FailedAttempts.record(queue, failures);
    ended.forEach(queue::end);
    queue.bury(dead);
    queue.reschedule(retries);
  }

  Instant firstRetry() {
    return retries.stream().map(DeliveryQueue.Retry::dueAt).reduce(Instant.MAX, Times::earlier);
  }

  private void add(Result result) {
    Shipment shipment = result.shipment();
    shipment.runs().forEach(run -> run.dropped().forEach(this::end));
    if (result.attempt().verdict() == Verdict.DELIVERED) {
      shipment.deliveries().forEach(delivery -> end(delivery.id(), DeliveryOutcome.DELIVERED));
    } else if (result.kind() != Result.Kind.UNSENT) {
      Set<Long> sent = shipment.deliveries().stream().map(Delivery::id).collect(Collectors.toSet());
      for (Run run : shipment.runs()) {
        run.deliveries().stream()
            .filter(delivery -> sent.contains(delivery.id()))
            .forEach(delivery -> fail(result, run.head(), delivery));
      }
    }
  }

  private void end(long event, DeliveryOutcome outcome) {
    ended.computeIfAbsent(outcome, first -> new ArrayList<>()).add(event);
  }

  private void fail(Result result, Run.Head head, Delivery delivery) {
    Shipment shipment = result.shipment();
    int count = shipment.deliveries().size();
    Attempt attempt = result.attempt();
    Verdict verdict = attempt.verdict();
    boolean wasSent = result.kind() != Result.Kind.TOO_LONG;
    boolean oneByOne = wasSent && sink.transport().retriesAlone();
    boolean aboutEvents =
        verdict == Verdict.REFUSED || verdict == Verdict.FAILED || verdict == Verdict.HOPELESS;
    // A list may have failed for another event's fault, so only an event that went by itself is
    // blamed.
    boolean split =
        aboutEvents && !shipment.outgoing().alone() && (count > 1 || oneByOne || !wasSent);
    boolean counts = aboutEvents && !split && (!shipment.isProbe() || verdict == Verdict.HOPELESS);

    // The answer to a list may quote its other events, and would outlive their erasure.
    String answer = count == 1 ? attempt.answer() : "";
    String error = count == 1 ? attempt.error() : attempt.reason();
    if (wasSent) {
      Instant at = shipment.startedAt().minus(Duration.between(time.real(), time.now()));
      failures.add(
          new FailedAttempts.Failure(
              delivery.id(),
              new FailedAttempts.FailedAttempt(
                  at, result.took().toMillis(), attempt.status(), attempt.reason(), answer)));
    }

    int attempts = delivery.attempts() + (counts ? 1 : 0);
    Instant failingSince = requireNonNullElse(head.failingSince(), time.now());
    Duration failingFor = Duration.between(failingSince, time.now());
    RetryPolicy policy = sink.retries();
    boolean hopeless =
        verdict == Verdict.HOPELESS
            || (result.kind() == Result.Kind.BROKEN && attempts >= MAX_BREAKDOWNS);
    if (counts
        ? hopeless || policy.givesUp(attempts, failingFor)
        : !split && policy.hasWaitedEnough(failingFor)) {
      dead.add(new DeliveryQueue.Dead(delivery.id(), attempts, error));
      return;
    }

    double random = ThreadLocalRandom.current().nextDouble();
    Duration gap;
    if (split) {
      gap = verdict == Verdict.FAILED ? policy.gap(1, 0) : Duration.ZERO;
    } else {
      gap = counts ? policy.gap(attempts, random) : policy.gap(failingFor, count == 1 ? random : 0);
    }
    Instant allowedAt = time.now().plus(attempt.retryAfter());
    // A probe that came early is no attempt of the event's own, and does not put the next one off.
    Instant dueAt =
        Times.later(
            allowedAt, head.dueAt().isAfter(time.now()) ? head.dueAt() : time.now().plus(gap));
    int listLimit = !aboutEvents ? delivery.listLimit() : oneByOne ? 1 : (count + 1) / 2;
    retries.add(
        new DeliveryQueue.Retry(
            delivery.id(),
            attempts,
            listLimit,
            wasSent ? error : null,
            dueAt,
            policy.interval() == null ? allowedAt : dueAt,
            failingSince));
  }
}
