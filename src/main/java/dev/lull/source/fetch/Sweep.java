package dev.lull.source.fetch;

import dev.lull.support.json.Json;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Goes through the snapshots under a prefix a page at a time, since memory may not hold them. */
public final class Sweep {

  private static final int PAGE = 1000;

  private final Progress progress;
  private final String prefix;
  private final BiConsumer<String, Json> visitor;
  private String after = "";

  public Sweep(Progress progress, String prefix, BiConsumer<String, Json> visitor) {
    this.progress = progress;
    this.prefix = prefix;
    this.visitor = visitor;
  }

  /** A sweep that forgets the stale snapshots. */
  public static Sweep forgetting(Progress progress, String prefix, Predicate<Json> isStale) {
    return new Sweep(
        progress,
        prefix,
        (key, snapshot) -> {
          if (isStale.test(snapshot)) {
            progress.forget(key);
          }
        });
  }

  /** Goes through one page, and tells whether that was the last. */
  public boolean step() {
    SortedMap<String, Json> page = progress.scan(prefix, after, PAGE);
    page.forEach(visitor);
    after = page.isEmpty() ? after : page.lastKey();
    return page.size() < PAGE;
  }

  /** Goes through all pages, and commits what is staged after each. */
  public void finish() {
    while (!step()) {
      progress.commit();
    }
  }
}
