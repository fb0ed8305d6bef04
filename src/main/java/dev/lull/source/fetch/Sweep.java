package dev.lull.source.fetch;

import dev.lull.json.Json;
import java.util.SortedMap;
import java.util.function.Predicate;

/** Forgets the snapshots under a prefix that are no longer needed, a page at a time. */
public final class Sweep {

  private static final int PAGE = 1000;

  private final Progress progress;
  private final String prefix;
  private final Predicate<Json> isStale;
  private String after = "";

  public Sweep(Progress progress, String prefix, Predicate<Json> isStale) {
    this.progress = progress;
    this.prefix = prefix;
    this.isStale = isStale;
  }

  /** Goes through one page, and tells whether that was the last. */
  public boolean step() {
    SortedMap<String, Json> page = progress.scan(prefix, after, PAGE);
    page.forEach(
        (key, snapshot) -> {
          after = key;
          if (isStale.test(snapshot)) {
            progress.forget(key);
          }
        });
    return page.size() < PAGE;
  }
}
