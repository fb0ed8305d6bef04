package dev.lull.rules.watch;

import dev.lull.support.text.Text;
import java.util.UUID;

/** One key of one watch. Its state is stored under {@code id}. */
public record WatchKey(UUID id, String source, String watch, String key) {

  public static WatchKey of(String source, String watch, String key) {
    return new WatchKey(Text.fingerprint(source, "watch", watch, key), source, watch, key);
  }
}
