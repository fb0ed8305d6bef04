package dev.lull.source.types;

import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.DropAndRedact;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.http.Intake;
import dev.lull.support.http.Credential;
import dev.lull.support.text.EventTypes;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code sources}. It takes requests, or fetches, or does both.
 *
 * @param fingerprint equal for two sources exactly when their settings are
 */
public record Source(
    String type,
    String fingerprint,
    EventTypes eventTypes,
    SourceRules rules,
    DropAndRedact screen,
    Optional<Intake> intake,
    Optional<FetchingSource> fetching) {

  public String name() {
    return rules.name();
  }

  /** Where its sender posts; null if it takes no requests. */
  public @Nullable String path() {
    return intake.isPresent() ? "/ingest/" + name() : null;
  }

  /** The source as an operator reaches it: in Lull's own format, with another credential. */
  public Intake behind(Credential credential) {
    return Intake.plain(rules, credential, screen);
  }
}
