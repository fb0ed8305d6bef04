package dev.lull.stream;

import dev.lull.engine.metrics.RuleCounts;

/** One partition's counts, gathered between ticks so that its events contend for no meter. */
final class Tally {

  private final StreamMeters meters;
  private RuleCounts counts = new RuleCounts();

  Tally(StreamMeters meters) {
    this.meters = meters;
  }

  RuleCounts counts() {
    return counts;
  }

  void note(String note) {
    meters.note(note);
  }

  void publish() {
    meters.record(counts);
    counts = new RuleCounts();
  }
}
