package dev.lull.rules.coalesce;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one key of one rule.
 *
 * @param value the key's latest value, under a rule with {@code value}
 * @param newest the key's newest {@code occurred_at}, under {@code time: event}
 * @param forgetAt when all this is dropped, if the key stays idle
 */
public record KeyState(
    @Nullable Window window,
    @Nullable String value,
    @Nullable Instant newest,
    @Nullable Instant forgetAt,
    KeyHistory history) {

  public static final KeyState NEW = new KeyState(null, null, null, null, KeyHistory.NONE);

  public KeyState with(@Nullable Window other) {
    return new KeyState(other, value, newest, forgetAt, history);
  }
}
