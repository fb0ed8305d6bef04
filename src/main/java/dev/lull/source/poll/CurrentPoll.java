package dev.lull.source.poll;

import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What the poll under way has met so far. It is kept in memory only, so a restart empties it. */
final class CurrentPoll {

  private final Set<URI> urls = new HashSet<>();
  private final Set<Long> unchangedPages = new HashSet<>();
  private final Set<Long> pageHashes = new HashSet<>();
  private final Map<String, String> firstItemByEntity = new HashMap<>();
  private final Set<String> entitiesWithSeveral = new HashSet<>();
  private int fruitlessPages;

  void read(URI url, long number, Page page, boolean isUnchanged) {
    urls.add(url);
    if (isUnchanged) {
      unchangedPages.add(number);
    }
    fruitlessPages = pageHashes.add(page.itemsHash()) ? 0 : fruitlessPages + 1;
  }

  int pagesRead() {
    return urls.size();
  }

  boolean hasRead(URI url) {
    return urls.contains(url);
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
