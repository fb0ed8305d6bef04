package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.FailedAttempts;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.text.Times;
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

  /** Whom a failure counts against. */
  private enum Blame {
    /** It went by itself, and uses up an attempt. */
    EVENT,
    /** One of a list's events, and smaller lists will tell which. */
    LIST,
    /** The receiver was away or busy, or was being probed. */
    RECEIVER
  }

  Settlement(PushSink sink, List<Result> results, SinkClock.Time time) {
    this.sink = sink;
    this.time = time;
    results.forEach(this::add);
  }

  void write(DeliveryQueue queue) {
    FailedAttempts.record(queue, failures);
    ended.forEach(queue::end);
    queue.giveUpOn(dead);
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
      Blame blame = blame(result);
      for (LanePrefix run : shipment.runs()) {
        run.deliveries().stream()
            .filter(delivery -> sent.contains(delivery.id()))
            .forEach(delivery -> fail(result, blame, run.head(), delivery));
      }
    }
  }

  private void end(long event, DeliveryOutcome outcome) {
    ended.computeIfAbsent(outcome, first -> new ArrayList<>()).add(event);
  }

  private Blame blame(Result result) {
    Shipment shipment = result.shipment();
    Verdict verdict = result.attempt().verdict();
    if (verdict == Verdict.UNAVAILABLE || verdict == Verdict.SLOW_DOWN) {
      return Blame.RECEIVER;
    }
    // A transport that has no form for single events has no smaller attempt to make than a list of
    // one.
    boolean canShrink =
        shipment.deliveries().size() > 1 || sink.transport().retriesAlone() || !result.wasSent();
    if (!shipment.outgoing().alone() && canShrink) {
      return Blame.LIST;
    }
    return shipment.isProbe() && verdict != Verdict.HOPELESS ? Blame.RECEIVER : Blame.EVENT;
  }

  private void fail(Result result, Blame blame, LanePrefix.Head head, Delivery delivery) {
    Attempt attempt = result.attempt();
    int count = result.shipment().deliveries().size();
    String error = result.wasSent() ? note(result, delivery) : null;
    int attempts = delivery.attempts() + (blame == Blame.EVENT ? 1 : 0);
    Instant failingSince = requireNonNullElse(head.failingSince(), time.now());
    Duration failingFor = Duration.between(failingSince, time.now());
    RetryPolicy policy = sink.retries();
    boolean givesUp =
        switch (blame) {
          case EVENT ->
              attempt.verdict() == Verdict.HOPELESS
                  || policy.givesUp(attempts, failingFor)
                  || (result.kind() == Result.Kind.BROKEN && attempts >= MAX_BREAKDOWNS);
          case LIST -> false;
          case RECEIVER -> policy.hasWaitedEnough(failingFor);
        };
    if (givesUp && error != null) {
      dead.add(new DeliveryQueue.Dead(delivery.id(), attempts, error));
      return;
    }
    // The events of a list get no jitter, so that they fall due together.
    double random = count == 1 ? ThreadLocalRandom.current().nextDouble() : 0;
    Duration gap =
        switch (blame) {
          case EVENT -> policy.gap(attempts, random);
          case LIST -> attempt.verdict() == Verdict.FAILED ? policy.gap(1, 0) : Duration.ZERO;
          case RECEIVER -> policy.gap(failingFor, random);
        };
    int listLimit =
        switch (blame) {
          case EVENT -> 1;
          case LIST -> result.wasSent() && sink.transport().retriesAlone() ? 1 : (count + 1) / 2;
          case RECEIVER -> delivery.listLimit();
        };
    Instant allowedAt = time.now().plus(attempt.retryAfter());
    // A probe that came early does not put the event's own next attempt off.
    Instant dueAt =
        Times.later(
            allowedAt, head.dueAt().isAfter(time.now()) ? head.dueAt() : time.now().plus(gap));
    Instant notBefore = policy.interval() == null ? allowedAt : dueAt;
    retries.add(
        new DeliveryQueue.Retry(
            delivery.id(), attempts, listLimit, error, dueAt, notBefore, failingSince));
  }

  /** Notes a failed attempt, and returns it as the event's last error. */
  private String note(Result result, Delivery delivery) {
    Attempt attempt = result.attempt();
    // The answer to a list may quote its other events, and would outlive their erasure.
    boolean keepsAnswer = result.shipment().deliveries().size() == 1;
    Instant at = result.shipment().startedAt().minus(Duration.between(time.real(), time.now()));
    failures.add(
        new FailedAttempts.Failure(
            delivery.id(),
            new FailedAttempts.FailedAttempt(
                at,
                result.took().toMillis(),
                attempt.status(),
                attempt.reason(),
                keepsAnswer ? attempt.answer() : "")));
    return keepsAnswer ? attempt.error() : attempt.reason();
  }
}
