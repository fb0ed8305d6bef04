package dev.lull.source.google;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A source that is polled by hand against the stand-in. Nothing dedupes, so every repeat shows. */
public abstract class SourceFixture {

  protected final GoogleStandIn google = new GoogleStandIn();
  protected Path tokenFile;
  protected InMemoryFetch source;

  private final Function<Section, Fetcher> type;

  protected SourceFixture(Function<Section, Fetcher> type) {
    this.type = type;
  }

  @BeforeEach
  protected void writeToken(@TempDir Path folder) {
    tokenFile = google.writeToken(folder.resolve("token.json"), "all");
  }

  @AfterEach
  protected void stop() {
    if (source != null) {
      source.close();
    }
    google.close();
  }

  public static Fetcher fetcher(
      Function<Section, Fetcher> type, GoogleStandIn google, Path tokenFile, String settings) {
    String yaml = "token_file: %s\napi_url: %s\n%s".formatted(tokenFile, google.url(), settings);
    Section section = new ConfigFile("test.yaml", yaml, Map.of()).root().section();
    Fetcher fetcher = type.apply(section);
    section.rejectUnknownKeys();
    return fetcher;
  }

  /** Such as "updated a", which is the end of the type and the entity. */
  public static List<String> told(List<Event> events) {
    return events.stream()
        .map(
            event ->
                event.type().replaceFirst(".*\\.(file_|message_)?", "") + " " + event.entityId())
        .toList();
  }

  /** With single quotes, to be easy to write. */
  protected static String text(Json json) {
    return json.toString().replace('"', '\'');
  }

  protected Fetcher fetcher(String settings) {
    return fetcher(type, google, tokenFile, settings);
  }

  /** Makes the source and its first run, which must release nothing. */
  protected void start(String settings, String... redacted) {
    source = new InMemoryFetch(fetcher(settings)).redacting(redacted);
    assertThat(poll()).isEmpty();
  }

  protected List<String> poll() {
    return told(source.poll());
  }

  protected Event pollOne() {
    List<Event> events = source.poll();
    assertThat(events).hasSize(1);
    return events.get(0);
  }

  protected FetchException failure() {
    return catchThrowableOfType(FetchException.class, source::step);
  }

  protected void advance(Duration time) {
    google.advance(time);
    source.advance(time);
  }
}
