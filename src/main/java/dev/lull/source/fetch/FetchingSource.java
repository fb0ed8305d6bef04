package dev.lull.source.fetch;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.DropAndRedact;

/**
 * The part of a configured source that gets events by itself.
 *
 * @param fingerprint changes whenever one of the source's settings does
 */
public record FetchingSource(
    String type,
    SourceRules rules,
    DropAndRedact dropAndRedact,
    String fingerprint,
    Fetcher fetcher) {

  public String name() {
    return rules.name();
  }

  /** Whether a request to the source makes no event, and only starts a poll. */
  public boolean pushStartsPoll() {
    return fetcher.pushStartsPoll();
  }
}
