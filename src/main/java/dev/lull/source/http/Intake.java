package dev.lull.source.http;

import dev.lull.coalesce.SourceRules;
import dev.lull.http.Credential;
import dev.lull.source.Mapping;
import dev.lull.source.Screen;
import org.jspecify.annotations.Nullable;

/** The part of a configured source that takes requests. */
public record Intake(
    SourceRules rules, Credential door, Sender sender, @Nullable Mapping mapping, Screen screen) {

  /** Takes Lull's own format and nothing else. */
  public static Intake plain(SourceRules rules, Credential door, Screen screen) {
    return new Intake(
        rules, door, (request, events) -> request.forEachInLullFormat(events), null, screen);
  }

  String name() {
    return rules.name();
  }

  Decoded decode(Inbound request, int maxSize) {
    Decoded decoded = new Decoded(name(), maxSize);
    Mapping map = mapping;
    sender.decode(
        request, map == null ? decoded::add : draft -> map.apply(draft, request, decoded::add));
    decoded.applyIdempotencyKey(request.header("Idempotency-Key"));
    return decoded;
  }
}
