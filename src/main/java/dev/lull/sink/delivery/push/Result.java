package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import java.time.Duration;

/** What became of a shipment. */
record Result(Shipment shipment, Kind kind, Attempt attempt, Duration took) {

  enum Kind {
    ANSWERED,
    /** The transport threw an exception, which says nothing of the receiver. */
    THREW,
    /** The list was not sent, because the transport cannot carry one so long. */
    TOO_LONG,
    /** The shipment was empty, was cancelled, or could not be started. */
    NOT_SENT
  }

  static Result withoutAttempt(Shipment shipment, Kind kind) {
    return new Result(shipment, kind, Attempt.of(Verdict.HOPELESS, "not sent"), Duration.ZERO);
  }

  boolean wasAttempted() {
    return kind == Kind.ANSWERED || kind == Kind.THREW;
  }

  /** Whether it had events to send, and their rows are to stay as they were. */
  boolean leavesEventsUntouched() {
    return kind == Kind.NOT_SENT && !shipment.deliveries().isEmpty();
  }
}
