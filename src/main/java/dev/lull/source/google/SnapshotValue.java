package dev.lull.source.google;

import dev.lull.support.json.Json;

/**
 * A value in a snapshot. Where {@code redact} removes it from events, only its digest is kept,
 * which still shows when it changes.
 */
public final class SnapshotValue {

  private static final String DIGEST = "$digest";

  private SnapshotValue() {}

  public static Json of(Json value, boolean mayKeep) {
    return mayKeep ? value : Json.object(DIGEST, ResponseFields.digest(value));
  }

  public static boolean isSame(Json kept, Json value) {
    return kept.equals(of(value, !isDigest(kept)));
  }

  /** The value, or null if only its digest was kept. */
  public static Json value(Json kept) {
    return isDigest(kept) ? Json.NULL : kept;
  }

  private static boolean isDigest(Json kept) {
    return kept.find(DIGEST) != null;
  }
}
