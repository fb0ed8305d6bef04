package dev.lull.source;

import dev.lull.coalesce.SourceRules;
import dev.lull.config.Section;
import dev.lull.config.Setting;
import dev.lull.http.Credential;
import dev.lull.http.Problem;
import dev.lull.json.Json;
import dev.lull.pipeline.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Sends a random number by itself, so that there is something to watch. */
final class Mock implements Sender {

  static final Credential CLOSED =
      (exchange, body) -> {
        throw Problem.notFound("a mock source makes its own events, and takes no requests");
      };

  private final Duration interval;

  Mock(Section section) {
    this.interval =
        section.find("interval").map(Setting::positiveDuration).orElse(Duration.ofSeconds(10));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    throw new IllegalStateException("its door is closed");
  }

  Duration sendOnce(SourceRules inlet, Pipeline pipeline) {
    Draft draft =
        new Draft(Json.object("number", ThreadLocalRandom.current().nextInt(1, 101)))
            .type("mock.random_number")
            .entity("mock-" + inlet.name())
            .time(Instant.now());
    // Waiting keeps numbers from piling up. One that cannot be stored is no loss.
    pipeline
        .submit(inlet, List.of(draft.toIncoming(inlet.name())), List.of())
        .handle((receipt, failure) -> true)
        .join();
    return interval;
  }
}
