package dev.lull.source.http;

import dev.lull.support.http.Problem;
import java.util.function.LongPredicate;

/**
 * The most memory that one attempt to decode and commit a request will take, charged as it becomes
 * known. If there is no room the attempt is given up, since its events may be far larger than its
 * body, and it is the body that waits.
 */
final class Footprint {

  /**
   * Bytes for each byte of the body or character of its events, whichever are more. Five are alive
   * at once: the body and two texts while it is decoded, or a text and three encodings while it is
   * written. A text takes two bytes a character if even one is beyond Latin-1. The sixth is spare.
   */
  private static final long COPIES = 6;

  /** What an event takes on the heap besides its text, on its way through the writer. */
  private static final long EVENT_OVERHEAD = 600;

  private final LongPredicate hold;
  private long body;
  private long held;
  private long lacking;

  /** Is given a total, and says whether that much is now held. */
  Footprint(LongPredicate hold) {
    this.hold = hold;
  }

  static Footprint uncharged() {
    return new Footprint(bytes -> true);
  }

  /** The least that a body of this length will take. */
  static long forBody(long length) {
    return COPIES * length;
  }

  void ofBody(int length) {
    body = length;
    require(forBody(body), 0);
  }

  void ofEvents(long size, int count) {
    long bytes = COPIES * Math.max(body, size) + EVENT_OVERHEAD * count;
    // Growing in steps spares asking for each event.
    require(bytes, bytes / 8);
  }

  /** What to wait for before the next attempt, or 0 if this one has had all that it asked for. */
  long lacking() {
    return lacking;
  }

  /** An expression takes a body that cannot be read as null, so a lack may have gone unnoticed. */
  void requireNoLack() {
    if (lacking > 0) {
      throw Problem.overloaded();
    }
  }

  private void require(long bytes, long ahead) {
    if (bytes > held && lacking == 0) {
      if (hold.test(bytes + ahead)) {
        held = bytes + ahead;
      } else {
        // Doubling what the events took keeps the attempts few.
        lacking = Math.max(bytes + ahead, 2 * bytes - COPIES * body);
      }
    }
    requireNoLack();
  }
}
