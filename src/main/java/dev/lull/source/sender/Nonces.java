package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lull.support.http.Problem;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Ties each signed value to the first body that it came with, so that a captured signature cannot
 * vouch for another. Only values with a good and recent signature get here.
 */
final class Nonces {

  private static final Map<Duration, Nonces> BY_LIFETIME = new ConcurrentHashMap<>();

  /**
   * This many take about 8 MB. Beyond it the oldest are forgotten early, so that no event is
   * refused.
   */
  private static final int MAX_NONCES = 50_000;

  private final Duration lifetime;

  /** The nonces in use, oldest first. */
  private final Map<UUID, Use> used = new LinkedHashMap<>();

  private record Use(UUID body, Instant until) {}

  Nonces(Duration lifetime) {
    this.lifetime = lifetime;
  }

  /** Returns an instance that the whole process shares, so that a reload forgets no nonce. */
  static Nonces lasting(Duration lifetime) {
    return BY_LIFETIME.computeIfAbsent(lifetime, Nonces::new);
  }

  void bind(String nonce, byte[] body, Instant now) {
    Use use = new Use(Text.fingerprint(new String(body, ISO_8859_1)), now.plus(lifetime));
    if (!firstUse(Text.fingerprint(nonce), use, now).body.equals(use.body)) {
      throw Problem.unauthorized("this signature has been used already, with another body");
    }
  }

  private synchronized Use firstUse(UUID nonce, Use use, Instant now) {
    Iterator<Use> oldest = used.values().iterator();
    while (oldest.hasNext() && (oldest.next().until.isBefore(now) || used.size() > MAX_NONCES)) {
      oldest.remove();
    }
    return used.computeIfAbsent(nonce, first -> use);
  }
}
