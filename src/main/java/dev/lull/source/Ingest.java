package dev.lull.source;

import dev.lull.http.Endpoint;
import dev.lull.http.Problem;
import dev.lull.pipeline.Pipeline;
import dev.lull.source.http.Intake;
import io.micrometer.core.instrument.MeterRegistry;

/** Forwards to {@link dev.lull.source.http.Ingest} until its callers have moved. */
public final class Ingest {

  private final dev.lull.source.http.Ingest moved;

  public Ingest(Pipeline pipeline, int maxBody, MeterRegistry registry) {
    moved = new dev.lull.source.http.Ingest(pipeline, maxBody, registry);
  }

  public Endpoint endpoint(Intake intake) {
    return moved.endpoint(intake);
  }

  public Endpoint endpoint(Source source) {
    return source
        .moved()
        .intake()
        .map(moved::endpoint)
        .orElse(
            exchange -> {
              throw Problem.notFound("this source gets its events itself, and takes no requests");
            });
  }
}
