package dev.lull.coalesce;

import java.time.Duration;
import java.util.List;

/** What the pipeline needs to know of a source. */
public record SourceRules(String name, Duration dedupeWindow, List<Rule> rules) {

  /** Whether routing an event takes so little that an I/O thread may do it. */
  public boolean isCheap() {
    return rules.stream().allMatch(Rule::isCheap);
  }
}
