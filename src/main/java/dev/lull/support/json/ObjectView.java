package dev.lull.support.json;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object as a map. Its text is passed over once, when a member is first asked for, and only
 * offsets are kept, so that millions of members take about as much memory again as their text.
 */
final class ObjectView extends AbstractMap<String, @Nullable Object> implements JsonValues.View {

  /** The hash is seeded at random, so that no sender can choose names that all collide. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private static final int[] NONE = {};

  private final Json json;

  /** Where each name starts. A name that is repeated has its first place and its last value. */
  private int[] starts = NONE;

  private int count;

  /** A hash table of positions in {@link #starts}, counted from 1. */
  private int[] slots = NONE;

  /** Members that were read are kept, since each item of a "split" may ask for the same ones. */
  private final Map<Object, @Nullable Object> asked = new HashMap<>();

  ObjectView(Json json) {
    this.json = json;
  }

  @Override
  public Json json() {
    return json;
  }

  @Override
  public @Nullable Object get(Object name) {
    Object value = asked.get(name);
    int position = value == null ? position(name) : 0;
    if (position > 0) {
      value = valueAfter(json.valueAt(starts[position - 1]));
      asked.put(name, value);
    }
    return value;
  }

  @Override
  public boolean containsKey(Object name) {
    return position(name) > 0;
  }

  @Override
  public int size() {
    index();
    return count;
  }

  @Override
  public Set<Map.Entry<String, @Nullable Object>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public Iterator<Map.Entry<String, @Nullable Object>> iterator() {
        return IntStream.range(0, size()).mapToObj(ObjectView.this::entry).iterator();
      }

      @Override
      public int size() {
        return ObjectView.this.size();
      }
    };
  }

  @Override
  public String toString() {
    return json.toString();
  }

  private Map.Entry<String, @Nullable Object> entry(int index) {
    Json name = json.valueAt(starts[index]);
    return new SimpleImmutableEntry<String, @Nullable Object>(name.asText(), valueAfter(name));
  }

  private @Nullable Object valueAfter(Json name) {
    return JsonValues.of(json.valueAt(name.end + 1));
  }

  private int position(Object name) {
    index();
    return slots[slot(String.valueOf(name))];
  }

  private void index() {
    if (slots.length > 0) {
      return;
    }
    starts = new int[8];
    for (int at = json.start + 1; at < json.end - 1; count++) {
      starts = count < starts.length ? starts : Arrays.copyOf(starts, 2 * count);
      starts[count] = at;
      at = json.valueAt(Json.closingQuote(json.text, at) + 2).end + 1;
    }
    slots = new int[count + count / 2 + 1];
    int written = count;
    count = 0;
    for (int i = 0; i < written; i++) {
      int slot = slot(name(starts[i]));
      if (slots[slot] == 0) {
        slots[slot] = ++count;
      }
      starts[slots[slot] - 1] = starts[i];
    }
  }

  /** The slot that has this name, or else the free one where it would go. */
  private int slot(String name) {
    long hash = SEED;
    for (int i = 0; i < name.length(); i++) {
      hash = Long.rotateLeft((hash ^ name.charAt(i)) * 0x9e3779b97f4a7c15L, 31);
    }
    int slot = (int) (((hash >>> 32) * slots.length) >>> 32);
    while (slots[slot] > 0 && !hasName(starts[slots[slot] - 1], name)) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }

  /** Most names differ at once, and are not made into strings for that. */
  private boolean hasName(int start, String name) {
    char first = json.text.charAt(start + 1);
    return (first == '\\' || name.isEmpty() || first == name.charAt(0)) && name(start).equals(name);
  }

  private String name(int start) {
    return new Json(json.text, start, Json.closingQuote(json.text, start) + 1).asText();
  }
}
