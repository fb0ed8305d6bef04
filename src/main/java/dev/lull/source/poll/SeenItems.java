package dev.lull.source.poll;

import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.support.json.Canonical;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Releases the items of one page that have not been seen. The pipeline's dedupe cannot do that: it
 * needs an id, and forgets one while its item may still be listed.
 *
 * <p>The snapshots hold only digests and belong to no entity, so an erased item does not come back
 * with the next poll.
 */
final class SeenItems {

  private static final String ITEM = "item:";
  private static final int BATCH = 1000;

  /** How many whole polls an item is remembered for after it was last listed. */
  private static final int KEPT_DAYS = 30;

  private record Item(String key, Json snapshot, Incoming event) {}

  private final Progress progress;
  private final Position position;
  private final boolean isList;
  private final List<Item> batch = new ArrayList<>();
  private final Map<UUID, Integer> twins = new HashMap<>();
  private int count;

  SeenItems(Progress progress, Position position, boolean isList) {
    this.progress = progress;
    this.position = position;
    this.isList = isList;
  }

  /** Forgets what has long been gone. Only the end of a whole poll can tell that. */
  static void forgetGone(Progress progress, long day) {
    Sweep.forgetting(progress, ITEM, seen -> seen.at("day").asLong() < day - KEPT_DAYS).finish();
  }

  void add(Draft draft) {
    count++;
    batch.add(identify(draft));
    if (batch.size() == BATCH) {
      release();
      progress.commit();
    }
  }

  /** Deals with the rest, and returns how many items there were, seen or not. */
  int finish() {
    release();
    return count;
  }

  private Item identify(Draft draft) {
    Json today = Json.object("day", position.day());
    Incoming event = progress.check(draft);
    // An item that is rejected must not count as seen once the map is mended.
    boolean sound = event.rejection() == null;
    if (sound && !draft.id.asText().isEmpty()) {
      return new Item(ITEM + Text.fingerprint(draft.idScope, draft.id.asText()), today, event);
    }
    UUID content =
        Text.fingerprint(
            Canonical.of(Json.of(List.of(draft.type, draft.entity, draft.time, draft.data))),
            sound ? "" : "rejected");
    if (!isList) {
      // A document that goes back to what it once was has changed again.
      return new Item("document:" + position.page(), Json.object("is", content.toString()), event);
    }
    // Two lines of a list that are alike are still two.
    return new Item(ITEM + content + ":" + twins.merge(content, 1, Integer::sum), today, event);
  }

  private void release() {
    Map<String, Json> seen =
        new HashMap<>(progress.snapshots(batch.stream().map(Item::key).toList()));
    for (Item item : batch) {
      Json before = seen.put(item.key, item.snapshot);
      if (before == null || !before.at("is").equals(item.snapshot.at("is"))) {
        progress.emit(item.event);
      }
      if (!item.snapshot.equals(before)) {
        progress.remember(item.key, null, item.snapshot);
      }
    }
    batch.clear();
  }
}
