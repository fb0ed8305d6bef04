package dev.lull.rules.event;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event as a source decoded it.
 *
 * @param dedupeId a hash that its duplicates share, or null if it came without an id
 * @param rank orders events of equal {@code occurred_at}: the lower happened first
 * @param dropped whether the source's {@code drop_when} holds, so that only history records it
 * @param rejection why the source could not read it, if it could not
 */
public record Incoming(
    Event event, @Nullable UUID dedupeId, int rank, boolean dropped, @Nullable String rejection) {

  public Incoming(Event event, @Nullable UUID dedupeId) {
    this(event, dedupeId, 0, false, null);
  }

  public Incoming with(Event other) {
    return new Incoming(other, dedupeId, rank, dropped, rejection);
  }

  /** From -999 to 999. */
  public Incoming ranked(int other) {
    return new Incoming(event, dedupeId, Math.max(-999, Math.min(999, other)), dropped, rejection);
  }

  public Incoming drop() {
    return new Incoming(event, dedupeId, rank, true, rejection);
  }

  public Incoming reject(String reason) {
    return new Incoming(event, dedupeId, rank, dropped, reason);
  }
}
