package dev.lull.rules.event;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event as a source decoded it.
 *
 * @param dedupeId a hash that its duplicates share, or null if it came without an id
 * @param rank orders events of equal {@code occurred_at}: the lower happened first
 * @param dropped whether the source's {@code drop_when} holds, so that only history records it
 * @param rejection why the source could not read it, if it could not
 * @param releasedAt set if a stage has taken it from another source. It then counts as arriving at
 *     that time, and is not released again unless a rule holds it
 * @param original the id of the released event that a stage copied, if an erasure will need it
 */
public record Incoming(
    Event event,
    @Nullable UUID dedupeId,
    int rank,
    boolean dropped,
    @Nullable String rejection,
    @Nullable Instant releasedAt,
    @Nullable Long original) {

  public Incoming(Event event, @Nullable UUID dedupeId) {
    this(event, dedupeId, 0, false, null, null, null);
  }

  public Incoming with(Event other) {
    return new Incoming(other, dedupeId, rank, dropped, rejection, releasedAt, original);
  }

  /** From -999 to 999. */
  public Incoming ranked(int other) {
    return new Incoming(
        event,
        dedupeId,
        Math.max(-999, Math.min(999, other)),
        dropped,
        rejection,
        releasedAt,
        original);
  }

  public Incoming drop() {
    return new Incoming(event, dedupeId, rank, true, rejection, releasedAt, original);
  }

  public Incoming reject(String reason) {
    return new Incoming(event, dedupeId, rank, dropped, reason, releasedAt, original);
  }

  public Incoming withoutDedupe() {
    return new Incoming(event, null, rank, dropped, rejection, releasedAt, original);
  }

  public Incoming releasedAt(Instant at) {
    return new Incoming(event, dedupeId, rank, dropped, rejection, at, original);
  }

  public Incoming copyOf(long id) {
    return new Incoming(event, dedupeId, rank, dropped, rejection, releasedAt, id);
  }

  public boolean isStaged() {
    return releasedAt != null;
  }

  /** When it counts as arriving, if it is taken in now. */
  public Instant arrival(Instant now) {
    return releasedAt != null && releasedAt.isBefore(now) ? releasedAt : now;
  }
}
