package dev.lull.sink.pull;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.RetryPolicy;
import dev.lull.sink.delivery.SentRequest;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.FailedAttempts;
import dev.lull.support.http.client.RequestMask;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Uses up an attempt of events that were pulled, which then wait for a retry or become dead. */
final class PullFailures {

  private final String extractPath;
  private final RetryPolicy policy;
  private final EventReader reader;

  PullFailures(String extractPath, RetryPolicy policy, EventReader reader) {
    this.extractPath = extractPath;
    this.policy = policy;
    this.reader = reader;
  }

  /** A worker has said that it could not process these events. */
  void reported(DeliveryQueue queue, List<Delivery> events, String reason) {
    Attempt attempt = Attempt.of(Attempt.Verdict.FAILED, "the worker failed").withAnswer(reason);
    fail(queue, events, attempt, delivery -> queue.time().now());
  }

  /** The leases of these events have run out. Their retry gaps count from the end of the lease. */
  void lapsed(DeliveryQueue queue, List<Delivery> events) {
    Attempt attempt = Attempt.of(Attempt.Verdict.FAILED, "the lease ran out");
    fail(queue, events, attempt, delivery -> requireNonNull(delivery.dueAt()));
  }

  private void fail(
      DeliveryQueue queue,
      List<Delivery> events,
      Attempt attempt,
      Function<Delivery, Instant> when) {
    if (events.isEmpty()) {
      return;
    }
    List<DeliveryQueue.Dead> dead = new ArrayList<>();
    List<DeliveryQueue.Retry> retries = new ArrayList<>();
    for (Delivery delivery : events) {
      Instant at = when.apply(delivery);
      Instant since = requireNonNullElse(delivery.failingSince(), at);
      int attempts = delivery.attempts() + 1;
      if (policy.givesUp(attempts, Duration.between(since, at))) {
        dead.add(new DeliveryQueue.Dead(delivery.id(), attempts, attempt.error()));
      } else {
        Instant dueAt = at.plus(policy.gap(attempts, 0));
        Instant notBefore = policy.interval() == null ? at : dueAt;
        retries.add(
            new DeliveryQueue.Retry(
                delivery.id(),
                attempts,
                Delivery.NO_LIMIT,
                attempt.error(),
                dueAt,
                notBefore,
                since));
      }
    }
    FailedAttempts.record(queue, describe(events, attempt, queue.time().real()));
    queue.giveUpOn(dead);
    queue.reschedule(retries);
    queue.beginFailingSince(when.apply(events.get(0)));
  }

  /** What was sent is each event's envelope. A large one is not loaded just to keep its start. */
  private List<FailedAttempts.Failure> describe(
      List<Delivery> events, Attempt attempt, Instant at) {
    Map<Long, Envelope> small =
        reader.byIds(
            events.stream()
                .filter(delivery -> delivery.event().size() <= SentRequest.MASKED)
                .map(Delivery::id)
                .toList());
    List<FailedAttempts.Failure> failures = new ArrayList<>();
    for (Delivery delivery : events) {
      Envelope envelope = small.get(delivery.id());
      String body = envelope == null ? "" : RequestMask.text(envelope.toJson().toString());
      SentRequest sent = new SentRequest("GET", extractPath, Map.of(), body).shortened();
      var failed =
          new FailedAttempts.FailedAttempt(
              at, 0, null, attempt.reason(), attempt.answer(), sent.toJson());
      // A worker's reason may quote any event of its batch.
      failures.add(new FailedAttempts.Failure(delivery.id(), failed, !attempt.answer().isEmpty()));
    }
    return failures;
  }
}
