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
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Releases the items of one page that are new. The gateway's dedupe cannot decide that, because it
 * needs an id and may forget one while its item is still listed.
 *
 * <p>The snapshots hold only digests and belong to no entity, so that an erased item does not come
 * back with the next poll.
 */
final class SeenItems {

  private static final String ITEM = "item:";
  private static final String ENTITY = ITEM + "of:";
  private static final int BATCH = 1000;

  /** For how many full polls an item is remembered after it was last listed. */
  private static final int KEPT_DAYS = 30;

  /**
   * @param key the key of the item's snapshot
   * @param entityKey the key of its entity's snapshot, if the item is compared with its entity's
   *     last
   */
  private record Item(String key, Json snapshot, @Nullable String entityKey, Incoming event) {}

  private final Progress progress;
  private final Position position;
  private final CurrentPoll poll;
  private final boolean isList;
  private final List<Item> batch = new ArrayList<>();
  private final Map<UUID, Integer> copiesByContent = new HashMap<>();
  private int count;
  private long hash;

  SeenItems(Progress progress, Position position, CurrentPoll poll, boolean isList) {
    this.progress = progress;
    this.position = position;
    this.poll = poll;
    this.isList = isList;
  }

  /** Forgets the items that have not been listed for long. Call it at the end of a full poll. */
  static void forgetUnlisted(Progress progress, long day) {
    Sweep.forgetting(progress, ITEM, seen -> seen.at("day").asLong() < day - KEPT_DAYS).finish();
  }

  void add(Draft draft) {
    Item item = identify(draft);
    count++;
    hash = 31 * hash + item.key.hashCode();
    if (item.entityKey != null) {
      poll.listed(item.entityKey, item.key);
    }
    batch.add(item);
    if (batch.size() == BATCH) {
      flush();
      progress.commit();
    }
  }

  /** Whether the page lists nothing at all, new or not. */
  boolean isEmpty() {
    return count == 0;
  }

  /** A hash that is equal for pages which list the same items. */
  long hash() {
    return hash;
  }

  /** Releases the new items among those that have been added since the last call. */
  void flush() {
    List<String> keys =
        batch.stream()
            .flatMap(item -> Stream.of(item.key, item.entityKey))
            .filter(Objects::nonNull)
            .toList();
    Map<String, Json> stored = new HashMap<>(progress.snapshots(keys));
    for (Item item : batch) {
      Json before = replace(stored, item.key, item.snapshot);
      boolean isNew = before.isNull() || !before.at("is").equals(item.snapshot.at("is"));
      boolean changesEntity = item.entityKey != null && changesEntity(item.entityKey, item, stored);
      if (isNew || changesEntity) {
        progress.emit(item.event);
      }
    }
    batch.clear();
  }

  private Item identify(Draft draft) {
    Json today = Json.object("day", position.day());
    Incoming event = progress.check(draft);
    // A rejected item must not count as seen once the map has been corrected.
    boolean isValid = event.rejection() == null;
    if (isValid && !draft.id.asText().isEmpty()) {
      return new Item(
          ITEM + Text.fingerprint(draft.idScope, draft.id.asText()), today, null, event);
    }
    UUID content =
        Text.fingerprint(
            Canonical.of(Json.of(List.of(draft.type, draft.entity, draft.time, draft.data))),
            isValid ? "" : "rejected");
    if (!isList) {
      // A document that goes back to what it once was has changed again.
      Json snapshot = Json.object("is", content.toString());
      return new Item("document:" + position.page(), snapshot, null, event);
    }
    // Two equal lines of a list are still two items.
    String key = ITEM + content + ":" + copiesByContent.merge(content, 1, Integer::sum);
    String entity = isValid ? event.event().entityId() : null;
    return new Item(key, today, entity == null ? null : ENTITY + Text.fingerprint(entity), event);
  }

  /**
   * Whether an item takes the place of another as its entity's state, as the last of up, down, up
   * does. An entity that is listed with several items at once has a log and not a state, and its
   * old items are never news. That mark lasts a day, and each full poll renews it.
   */
  private boolean changesEntity(String entityKey, Item item, Map<String, Json> stored) {
    Json last = stored.getOrDefault(entityKey, Json.NULL);
    boolean differs = !last.isNull() && !last.at("is").asText().equals(item.key);
    boolean listsSeveral =
        poll.listsSeveral(entityKey) || (differs && poll.isUnchanged(last.at("page").asLong()));
    long logUntil = last.isNull() ? -1 : last.at("log_until").asLong();
    if (listsSeveral) {
      logUntil = position.day() + 1;
    }
    replace(
        stored,
        entityKey,
        Json.object(
            "day", position.day(), "is", item.key, "page", position.page(), "log_until", logUntil));
    return differs && logUntil < position.day();
  }

  /** Stores a snapshot if it differs from the former one, and returns the former. */
  private Json replace(Map<String, Json> stored, String key, Json snapshot) {
    Json before = Objects.requireNonNullElse(stored.put(key, snapshot), Json.NULL);
    if (!snapshot.equals(before)) {
      progress.remember(key, null, snapshot);
    }
    return before;
  }
}
