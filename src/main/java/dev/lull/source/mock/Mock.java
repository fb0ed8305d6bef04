package dev.lull.source.mock;

import dev.lull.coalesce.SourceRules;
import dev.lull.concurrent.Loop;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.json.Json;
import dev.lull.pipeline.Pipeline;
import dev.lull.source.Draft;
import dev.lull.source.Screen;
import dev.lull.source.fetch.FetchingSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Sends a random number by itself, so that there is something to watch. */
public final class Mock implements FetchingSource {

  private final Duration interval;
  private final SourceRules inlet;
  private final Screen screen;

  public Mock(Section section, SourceRules rules, Screen screen) {
    this.interval =
        section.find("interval").map(Setting::positiveDuration).orElse(Duration.ofSeconds(10));
    this.inlet = rules;
    this.screen = screen;
  }

  @Override
  public Loop loop(Pipeline pipeline) {
    return new Loop("source " + inlet.name(), () -> sendOnce(pipeline));
  }

  private Duration sendOnce(Pipeline pipeline) {
    Draft draft =
        new Draft(Json.object("number", ThreadLocalRandom.current().nextInt(1, 101)))
            .type("mock.random_number")
            .entity("mock-" + inlet.name())
            .time(Instant.now());
    // Waiting keeps numbers from piling up. One that cannot be stored is no loss.
    pipeline
        .submit(inlet, List.of(screen.apply(draft.toIncoming(inlet.name()))), List.of())
        .handle((receipt, failure) -> true)
        .join();
    return interval;
  }
}
