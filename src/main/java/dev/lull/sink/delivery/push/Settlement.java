package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.RetryPolicy;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.FailedAttempts;
import dev.lull.sink.delivery.queue.LanePrefix;
import dev.lull.sink.delivery.queue.SinkClock;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Decides what the results of attempts mean for their events, and adds that to a round. */
final class Settlement {

  /** From this attempt on, an exception in the transport makes the event a dead letter. */
  private static final int LAST_ATTEMPT_THAT_MAY_THROW = 5;

  private final PushSink sink;
  private final Backlog.Round round;
  private final SinkClock.Time time;
  private final Map<Long, DeliveryOutcome> ended = new HashMap<>();
  private final List<DeliveryQueue.Retry> retries = new ArrayList<>();
  private final List<DeliveryQueue.Dead> dead = new ArrayList<>();
  private final List<FailedAttempts.Failure> failures = new ArrayList<>();

  /** Whom a failure counts against. */
  private enum Blame {
    /** The event went alone, and uses up an attempt. */
    EVENT,
    /** One of a list's events may be at fault, and shorter lists will tell which. */
    LIST,
    /** The receiver was away or busy, or was being probed. */
    RECEIVER
  }

  Settlement(PushSink sink, Backlog.Round round) {
    this.sink = sink;
    this.round = round;
    this.time = round.queue().time();
  }

  void write() {
    DeliveryQueue queue = round.queue();
    FailedAttempts.record(queue, failures);
    queue.end(ended);
    queue.giveUpOn(dead);
    queue.reschedule(retries);
  }

  Instant firstRetry() {
    return retries.stream().map(DeliveryQueue.Retry::dueAt).reduce(Instant.MAX, Times::earlier);
  }

  void add(Result result) {
    Shipment shipment = result.shipment();
    ended.putAll(shipment.dropped());
    if (result.attempt().verdict() == Verdict.DELIVERED) {
      shipment
          .deliveries()
          .forEach(delivery -> ended.put(delivery.id(), DeliveryOutcome.DELIVERED));
    } else if (result.kind() != Result.Kind.NOT_SENT) {
      Map<Long, LanePrefix> lanes = new HashMap<>();
      shipment.lanes().forEach(lane -> lanes.put(lane.key(), lane));
      Blame blame = blame(result);
      for (Delivery delivery : shipment.deliveries()) {
        fail(result, blame, requireNonNull(lanes.get(delivery.laneKey())), delivery);
      }
    }
  }

  private Blame blame(Result result) {
    Shipment shipment = result.shipment();
    Verdict verdict = result.attempt().verdict();
    if (verdict == Verdict.UNAVAILABLE || verdict == Verdict.SLOW_DOWN) {
      return Blame.RECEIVER;
    }
    // A list of one is as small as an attempt gets, unless the transport can send it outside a
    // list.
    boolean canShrink =
        shipment.deliveries().size() > 1
            || sink.transport().retriesAlone()
            || !result.wasAttempted();
    if (!shipment.isAlone() && canShrink) {
      return Blame.LIST;
    }
    return shipment.isProbe() && verdict != Verdict.HOPELESS ? Blame.RECEIVER : Blame.EVENT;
  }

  private void fail(Result result, Blame blame, LanePrefix lane, Delivery delivery) {
    Attempt attempt = result.attempt();
    int count = result.shipment().deliveries().size();
    String error = result.wasAttempted() ? note(result, delivery) : null;
    int attempts = delivery.attempts() + (blame == Blame.EVENT ? 1 : 0);
    Instant failingSince =
        requireNonNullElse(lane.head().failingSince(), result.shipment().startedAt());
    Duration failingFor = Duration.between(failingSince, time.now());
    RetryPolicy policy = sink.policy().retries();
    boolean givesUp =
        switch (blame) {
          case EVENT ->
              attempt.verdict() == Verdict.HOPELESS
                  || policy.givesUp(attempts, failingFor)
                  || (result.kind() == Result.Kind.THREW
                      && attempts >= LAST_ATTEMPT_THAT_MAY_THROW);
          case LIST -> false;
          case RECEIVER -> policy.hasWaitedEnough(failingFor);
        };
    if (givesUp && error != null) {
      dead.add(new DeliveryQueue.Dead(delivery.id(), attempts, error));
      return;
    }
    int listLimit =
        switch (blame) {
          case EVENT -> 1;
          case LIST -> nextListLimit(result, delivery);
          case RECEIVER -> delivery.listLimit();
        };
    // The events of a list get no jitter, so that they fall due together.
    double random = count == 1 ? ThreadLocalRandom.current().nextDouble() : 0;
    Duration gap =
        switch (blame) {
          case EVENT -> policy.gap(attempts, random);
          case LIST ->
              attempt.verdict() == Verdict.FAILED || listLimit == count
                  ? policy.gap(1, 0)
                  : Duration.ZERO;
          case RECEIVER -> policy.gap(failingFor, random);
        };
    Instant allowedAt = time.now().plus(attempt.retryAfter());
    // A probe that came early does not put the event's own next attempt off.
    Instant dueAt =
        Times.later(
            allowedAt, lane.dueAt().isAfter(time.now()) ? lane.dueAt() : time.now().plus(gap));
    Instant notBefore = policy.interval() == null ? allowedAt : dueAt;
    retries.add(
        new DeliveryQueue.Retry(
            delivery.id(), attempts, listLimit, error, dueAt, notBefore, failingSince));
  }

  /**
   * A list that fails is retried whole, with its own length as its limit. It is halved if it fails
   * at that limit, or if another try would be pointless.
   */
  private int nextListLimit(Result result, Delivery delivery) {
    int count = result.shipment().deliveries().size();
    if (result.wasAttempted() && sink.transport().retriesAlone()) {
      return 1;
    }
    boolean halves =
        count == delivery.listLimit() || result.attempt().verdict() == Verdict.HOPELESS;
    return halves ? (count + 1) / 2 : count;
  }

  /** Notes a failed attempt, and returns it as the event's last error. */
  private String note(Result result, Delivery delivery) {
    Attempt attempt = result.attempt();
    Shipment shipment = result.shipment();
    SentRequest request = attempt.request();
    // If the sink's version changed during the attempt, an erasure may have removed what it quotes.
    boolean keepsTexts =
        shipment.sinkVersion() == round.stored().version()
            && delivery.id() == shipment.deliveries().get(0).id();
    boolean isList = shipment.deliveries().size() > 1;
    FailedAttempts.FailedAttempt failed =
        new FailedAttempts.FailedAttempt(
            shipment.startedAt().minus(Duration.between(time.real(), time.now())),
            result.took().toMillis(),
            attempt.status() == null ? null : Long.valueOf(attempt.status()),
            attempt.reason(),
            keepsTexts ? attempt.answer() : "",
            keepsTexts && request != null ? request.toJson() : null);
    failures.add(new FailedAttempts.Failure(delivery.id(), failed, keepsTexts && isList));
    // The answer to a list may quote its other events, and their erasure would not find it here.
    return keepsTexts && !isList ? attempt.error() : attempt.reason();
  }
}
