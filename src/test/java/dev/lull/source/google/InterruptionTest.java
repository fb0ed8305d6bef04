package dev.lull.source.google;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.source.google.standin.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Plays each source's story once for every request in it, and breaks the source at that request.
 */
@Tag("slow")
class InterruptionTest {

  private enum Fault {
    /** Google fails from this request until the poll has failed. */
    OUTAGE,
    /** The process dies before its next commit. */
    CRASH,
    /** The process dies as soon as its next commit is stored. */
    CRASH_AFTER_COMMIT
  }

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void nothingIsLostOrRepeated(Story story) {
    int requests = play(story, Fault.OUTAGE, Integer.MAX_VALUE);
    assertThat(requests).isGreaterThan(10);
    for (int at = 1; at <= requests; at++) {
      for (Fault fault : Fault.values()) {
        play(story, fault, at);
      }
    }
  }

  /** Returns how many requests were made. */
  private int play(Story story, Fault fault, int at) {
    try (GoogleStandIn google = new GoogleStandIn()) {
      Path token = google.writeToken(folder.resolve("token.json"), "all");
      Fetcher fetcher = SourceFixture.fetcher(story.type, google, token, story.settings);
      try (InMemoryFetch source = new InMemoryFetch(fetcher)) {
        AtomicInteger requests = new AtomicInteger();
        google.before(
            call -> {
              if (requests.incrementAndGet() == at && fault != Fault.OUTAGE) {
                source.failNextCommit(fault == Fault.CRASH_AFTER_COMMIT);
              } else if (requests.get() >= at && fault == Fault.OUTAGE) {
                throw new Refusal(503, "backendError", "Backend Error");
              }
            });
        for (Story.Chapter chapter : story.chapters(google)) {
          chapter.changes().run();
          List<Event> events = new ArrayList<>();
          try {
            events.addAll(source.poll());
          } catch (FetchException | InMemoryFetch.CommitFailed e) {
            google.mend();
            events.addAll(source.poll());
          }
          assertThat(Story.told(events))
              .as("%s at request %d", fault, at)
              .containsExactlyInAnyOrderElementsOf(chapter.events());
        }
        return requests.get();
      }
    }
  }
}
