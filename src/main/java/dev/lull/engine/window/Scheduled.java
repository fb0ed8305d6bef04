package dev.lull.engine.window;

import java.time.Instant;
import java.util.Comparator;
import java.util.UUID;

/** A row that the promoter attends to at a deadline: an open window, or a watched key. */
public sealed interface Scheduled permits StoredKey, StoredWatch {

  Comparator<Scheduled> BY_DEADLINE = Comparator.comparing(Scheduled::deadline);

  /** The id of the key, which a transaction claims. */
  UUID id();

  /** {@link Instant#MAX} if nothing is to happen. */
  Instant deadline();

  /** About how many characters must be read to release its event. */
  int size();

  /** Whether releasing its event takes so long that it needs a transaction of its own. */
  default boolean isLarge() {
    return size() > Releases.LARGE_WINDOW;
  }
}
