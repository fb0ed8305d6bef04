package dev.lull.source.mock;

import dev.lull.source.Draft;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Makes a random number now and then, so that there is something to watch. */
public final class MockFetcher implements Fetcher {

  private static final String TYPE = "mock.random_number";

  private static final Key<Duration> INTERVAL =
      Key.of("interval", Kind.POSITIVE_DURATION, "The time between numbers.").orElse("10s");

  public static final Keys KEYS = Keys.of(INTERVAL);

  private final String name;
  private final Duration interval;

  public MockFetcher(String name, Section section) {
    this.name = name;
    this.interval = section.require(INTERVAL);
  }

  @Override
  public EventTypes eventTypes() {
    return EventTypes.of(TYPE);
  }

  @Override
  public Session open(Progress progress) {
    return () -> {
      progress.emit(
          new Draft(Json.object("number", ThreadLocalRandom.current().nextInt(1, 101)))
              .type(TYPE)
              .entity("mock-" + name)
              .time(progress.now()));
      return Next.pollIn(interval);
    };
  }
}
