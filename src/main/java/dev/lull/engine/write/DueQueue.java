package dev.lull.engine.write;

import dev.lull.engine.window.StoredKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Windows that are about to close, by deadline, and the alarm of the promoter that closes them. */
public final class DueQueue {

  public final Alarm alarm;
  private final NavigableSet<StoredKey> inOrder =
      new TreeSet<>(Comparator.comparing(DueQueue::deadline).thenComparing(key -> key.key().id()));
  private final Map<UUID, StoredKey> byKey = new HashMap<>();
  private long chars;

  public DueQueue(Runnable wake) {
    this.alarm = new Alarm(wake);
  }

  public void add(StoredKey key) {
    byKey.put(key.key().id(), key);
    inOrder.add(key);
    chars += key.window().size();
    alarm.wakeBy(deadline(key));
  }

  public @Nullable StoredKey remove(UUID keyId) {
    StoredKey key = byKey.remove(keyId);
    if (key != null) {
      inOrder.remove(key);
      chars -= key.window().size();
    }
    return key;
  }

  public Stream<StoredKey> dueBy(Instant now) {
    return inOrder.stream().takeWhile(key -> !deadline(key).isAfter(now));
  }

  public Instant first() {
    return inOrder.isEmpty() ? Instant.MAX : deadline(inOrder.first());
  }

  public Set<UUID> keyIds() {
    return byKey.keySet();
  }

  public long chars() {
    return chars;
  }

  public void clear() {
    inOrder.clear();
    byKey.clear();
    chars = 0;
  }

  private static Instant deadline(StoredKey key) {
    return key.window().flushAt();
  }
}
