package dev.lull.stream.metrics;

import dev.lull.engine.metrics.RuleCounts;

/** One partition's counts, gathered between ticks so that threads do not contend for meters. */
public final class PartitionCounts {

  private final StreamMeters meters;
  private RuleCounts counts = new RuleCounts();

  public PartitionCounts(StreamMeters meters) {
    this.meters = meters;
  }

  public RuleCounts current() {
    return counts;
  }

  public void note(String note) {
    meters.note(note);
  }

  public void publish() {
    meters.record(counts);
    counts = new RuleCounts();
  }
}
