package dev.lull.source.poll;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What the poll under way has met so far. It is kept in memory only, so a restart empties it. */
final class CurrentPoll {

  private final Set<String> visited = new HashSet<>();
  private final Set<Long> unchangedPages = new HashSet<>();
  private final Set<Long> pageHashes = new HashSet<>();
  private final Map<String, String> firstItemByEntity = new HashMap<>();
  private final Set<String> entitiesWithSeveral = new HashSet<>();
  private int fruitlessPages;

  /** A page is known by its URL, or by the value of {@code page} that it was asked for with. */
  void read(String address, long number, PolledPage page, boolean isUnchanged) {
    visited.add(address);
    if (isUnchanged) {
      unchangedPages.add(number);
    }
    fruitlessPages = pageHashes.add(page.itemsHash()) ? 0 : fruitlessPages + 1;
  }

  int pagesRead() {
    return visited.size();
  }

  boolean hasRead(String address) {
    return visited.contains(address);
  }

  /** How many pages in a row were empty, or repeated an earlier page. */
  int fruitlessPages() {
    return fruitlessPages;
  }

  /** Whether the page of this number answered 304, and so still lists what it did before. */
  boolean isUnchanged(long page) {
    return unchangedPages.contains(page);
  }

  void listed(String entity, String item) {
    if (!firstItemByEntity.computeIfAbsent(entity, first -> item).equals(item)) {
      entitiesWithSeveral.add(entity);
    }
  }

  boolean listsSeveral(String entity) {
    return entitiesWithSeveral.contains(entity);
  }
}
