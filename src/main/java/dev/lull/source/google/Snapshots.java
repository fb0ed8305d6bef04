package dev.lull.source.google;

import dev.lull.json.Json;
import dev.lull.source.fetch.Progress;
import java.util.SortedMap;
import java.util.function.BiConsumer;

/** Goes through more snapshots than memory holds. */
public final class Snapshots {

  private static final int PAGE = 1000;

  private Snapshots() {}

  /** Visits each snapshot under a prefix, and commits what the visitor notes as it goes. */
  public static void forEach(Progress progress, String prefix, BiConsumer<String, Json> visitor) {
    SortedMap<String, Json> page = progress.scan(prefix, "", PAGE);
    page.forEach(visitor);
    while (page.size() == PAGE) {
      progress.commit();
      page = progress.scan(prefix, page.lastKey(), PAGE);
      page.forEach(visitor);
    }
  }
}
