package dev.lull.source.fetch;

import dev.lull.concurrent.Loop;
import dev.lull.pipeline.Pipeline;

/** The part of a configured source that gets events by itself. */
public interface FetchingSource {

  Loop loop(Pipeline pipeline);

  /** Whether a request to the source makes no event, and only starts a poll. */
  default boolean pushStartsPoll() {
    return false;
  }
}
