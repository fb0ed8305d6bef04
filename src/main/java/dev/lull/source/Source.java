package dev.lull.source;

import dev.lull.coalesce.SourceRules;
import dev.lull.concurrent.Loop;
import dev.lull.http.Credential;
import dev.lull.pipeline.Pipeline;
import dev.lull.source.http.Intake;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Forwards to {@link dev.lull.source.types.Source} until its callers have moved. */
public record Source(dev.lull.source.types.Source moved) {

  public String name() {
    return moved.name();
  }

  public String type() {
    return moved.type();
  }

  public SourceRules inlet() {
    return moved.rules();
  }

  public @Nullable String path() {
    return moved.path();
  }

  public Intake behind(Credential otherDoor) {
    return moved.behind(otherDoor);
  }

  public Optional<Loop> generator(Pipeline pipeline) {
    return moved.fetching().map(fetching -> fetching.loop(pipeline));
  }
}
