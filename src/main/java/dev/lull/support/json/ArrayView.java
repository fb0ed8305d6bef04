package dev.lull.support.json;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A JSON array as a list. Access by index remembers the offsets up to that index. */
final class ArrayView extends AbstractList<@Nullable Object> implements JsonValues.View {

  private final Json json;
  private int size = -1;
  private int[] starts;
  private int known = 1;

  /** The element that was last asked for, with whatever it has indexed. */
  private @Nullable Object last;

  private int lastIndex = -1;

  ArrayView(Json json) {
    this.json = json;
    this.starts = new int[] {json.start + 1};
  }

  @Override
  public Json json() {
    return json;
  }

  @Override
  public @Nullable Object get(int index) {
    if (Objects.checkIndex(index, size()) == lastIndex) {
      return last;
    }
    if (index >= starts.length) {
      starts = Arrays.copyOf(starts, Math.min(size, 2 * index));
    }
    for (; known <= index; known++) {
      starts[known] = json.valueAt(starts[known - 1]).end + 1;
    }
    last = JsonValues.of(json.valueAt(starts[index]));
    lastIndex = index;
    return last;
  }

  @Override
  public int size() {
    if (size < 0) {
      size = 0;
      for (int at = json.start + 1; at < json.end - 1; at = json.valueAt(at).end + 1) {
        size++;
      }
    }
    return size;
  }

  @Override
  public boolean isEmpty() {
    return json.length() == 2;
  }

  @Override
  public Iterator<@Nullable Object> iterator() {
    return new Iterator<>() {
      private int at = json.start + 1;

      @Override
      public boolean hasNext() {
        return at < json.end - 1;
      }

      @Override
      public @Nullable Object next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Json element = json.valueAt(at);
        at = element.end + 1;
        return JsonValues.of(element);
      }
    };
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
