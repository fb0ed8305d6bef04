package dev.lull.support.concurrent;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A queue for each key, such as a source. The keys are served in rotation, and each key's items in
 * the order of their arrival. A key is in the rotation only while it has items.
 *
 * <p>It is not thread-safe, so its owner must lock around it.
 */
public final class RoundRobin<K, V> {

  private final Map<K, Deque<V>> queues = new HashMap<>();
  private final Deque<K> rotation = new ArrayDeque<>();

  /** Adds an item behind its key's others. A key that had none joins the back of the rotation. */
  public void add(K key, V item) {
    if (!queues.containsKey(key)) {
      rotation.add(key);
    }
    queues.computeIfAbsent(key, first -> new ArrayDeque<>()).add(item);
  }

  /** Makes an item the very next to be served. */
  public void addFirst(K key, V item) {
    rotation.remove(key);
    rotation.addFirst(key);
    queues.computeIfAbsent(key, first -> new ArrayDeque<>()).addFirst(item);
  }

  public boolean isEmpty() {
    return rotation.isEmpty();
  }

  /** A view of the keys that have items, with the next to be served first. */
  public Collection<K> keys() {
    return Collections.unmodifiableCollection(rotation);
  }

  /** A view of a key's items, oldest first. */
  public Collection<V> items(K key) {
    Deque<V> queue = queues.get(key);
    return queue == null ? List.of() : Collections.unmodifiableCollection(queue);
  }

  /** Takes the next item of all. There must be one. */
  public V take() {
    return take(rotation.element());
  }

  /** Takes a key's oldest item, and moves the key to the back. The key must have one. */
  public V take(K key) {
    V item = requireNonNull(queues.get(key)).element();
    remove(key, item);
    return item;
  }

  /** Takes one of a key's items, wherever it stands, and moves the key to the back. */
  public void remove(K key, V item) {
    requireNonNull(queues.get(key)).remove(item);
    moveToBack(key);
  }

  /** Moves a key behind all others. */
  public void moveToBack(K key) {
    if (rotation.remove(key) && !dropIfEmpty(key)) {
      rotation.add(key);
    }
  }

  /** Takes all the items that match, and leaves the rotation's order as it is. */
  public List<V> removeIf(Predicate<V> test) {
    List<V> removed = new ArrayList<>();
    queues.values().forEach(queue -> queue.removeIf(item -> test.test(item) && removed.add(item)));
    for (K key : List.copyOf(rotation)) {
      if (dropIfEmpty(key)) {
        rotation.remove(key);
      }
    }
    return removed;
  }

  private boolean dropIfEmpty(K key) {
    return requireNonNull(queues.get(key)).isEmpty() && queues.remove(key) != null;
  }
}
