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
    DropAndRedact dropAndRedact,
    Optional<Intake> intake,
    Optional<FetchingSource> fetching) {

  public String name() {
    return rules.name();
  }

  /** The path that its sender posts to, or null if the source takes no requests. */
  public @Nullable String path() {
    return intake.isPresent() ? "/ingest/" + name() : null;
  }

  /** The intake for an operator's {@code lull send}: Lull's own format, behind this credential. */
  public Intake behind(Credential credential) {
    return Intake.plain(rules, credential, dropAndRedact);
  }
}
