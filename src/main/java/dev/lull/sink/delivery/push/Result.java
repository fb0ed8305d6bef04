package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import java.time.Duration;

/** What became of a shipment. */
record Result(Shipment shipment, Kind kind, Attempt attempt, Duration took) {

  enum Kind {
    ANSWERED,
    /** The transport threw, which is no answer of the receiver's. */
    BROKEN,
    /** The list was not sent, since the transport cannot carry it. */
    TOO_LONG,
    /** It carried nothing, or was cancelled. Its events are owed as they were. */
    UNSENT
  }

  boolean wasSent() {
    return kind == Kind.ANSWERED || kind == Kind.BROKEN;
  }

  static Result unanswered(Shipment shipment, Kind kind) {
    return new Result(
        shipment, kind, Attempt.of(Verdict.HOPELESS, "the list is too long"), Duration.ZERO);
  }
}
