package dev.lull.source.http;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A request that was answered with an error. It never holds a credential.
 *
 * @param source null for a request to a source that does not exist
 * @param body its start, if the credential was good and the source keeps nothing private
 */
public record Refusal(
    Instant at,
    @Nullable String source,
    String method,
    int status,
    String reason,
    @Nullable String body) {}
