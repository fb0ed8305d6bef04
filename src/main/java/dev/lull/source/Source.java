package dev.lull.source;

import dev.lull.coalesce.SourceRules;
import dev.lull.concurrent.Loop;
import dev.lull.http.Credential;
import dev.lull.pipeline.Pipeline;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One entry of {@code sources}. */
public final class Source {

  private final String type;
  private final SourceRules inlet;
  private final Credential door;
  private final Sender sender;
  private final @Nullable Mapping mapping;

  Source(
      String type, SourceRules inlet, Credential door, Sender sender, @Nullable Mapping mapping) {
    this.type = type;
    this.inlet = inlet;
    this.door = door;
    this.sender = sender;
    this.mapping = mapping;
  }

  public String name() {
    return inlet.name();
  }

  public String type() {
    return type;
  }

  public SourceRules inlet() {
    return inlet;
  }

  /** Where its sender posts; null for a source that makes its own events. */
  public @Nullable String path() {
    return sender instanceof Mock ? null : "/ingest/" + name();
  }

  /** The same source as an operator reaches it: in Lull's own format, behind another door. */
  public Source behind(Credential otherDoor) {
    return new Source(
        type, inlet, otherDoor, (request, events) -> LullFormat.decode(request, events), null);
  }

  /** The loop of a source that makes its own events. */
  public Optional<Loop> generator(Pipeline pipeline) {
    return sender instanceof Mock mock
        ? Optional.of(new Loop("source " + name(), () -> mock.sendOnce(inlet, pipeline)))
        : Optional.empty();
  }

  Credential door() {
    return door;
  }

  Sender sender() {
    return sender;
  }

  Decoded decode(Inbound request, int maxSize) {
    Decoded decoded = new Decoded(name(), maxSize);
    sender.decode(
        request,
        mapping == null ? decoded::add : draft -> mapping.apply(draft, request, decoded::add));
    decoded.applyIdempotencyKey(request.header("Idempotency-Key"));
    return decoded;
  }
}
