package dev.lull.support.json;

import dev.lull.support.text.Pieces;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Lays JSON values over one another: objects merge deeply, and anything else replaces.
 *
 * <p>Maps would take twenty times the text's size, so a member is two ints: its parent, and the
 * position of its name, counted through all layers. A member that is replaced moves to the later
 * position, which leaves behind all that was within it.
 */
public final class JsonMerge {

  private static final int ROOT = 0;
  private static final int NONE = 0;

  private final Json[] layers;

  /** The position at which each layer starts. */
  private final int[] starts;

  // Members are numbered from 1, in the order in which they were first seen.
  private final Ints positions = new Ints();
  private final Ints parents = new Ints();
  private int count;

  /** A hash table from parent and name to member. */
  private Ints slots = new Ints();

  private int slotCount = 32;

  /** Random, so that no sender can choose names that collide. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final Pieces out = new Pieces();

  private JsonMerge(List<Json> objects) {
    layers = objects.toArray(Json[]::new);
    starts = new int[layers.length + 1];
    for (int i = 0; i < layers.length; i++) {
      starts[i + 1] = Math.addExact(starts[i], layers[i].length());
    }
  }

  /** Later values win. The cost is one pass over each value, however deep it is. */
  public static Json of(List<Json> layers) {
    int first = layers.size();
    while (first > 0 && layers.get(first - 1).isObject()) {
      first--;
    }
    if (first == layers.size()) {
      return layers.isEmpty() ? Json.NULL : layers.get(first - 1);
    }
    return Json.trusted(new JsonMerge(layers.subList(first, layers.size())).merge().toString());
  }

  private Pieces merge() {
    for (int i = 0; i < layers.length; i++) {
      lay(layers[i], starts[i] - layers[i].start, layers[i].start, ROOT);
    }
    slots = new Ints();
    Ints firstChild = new Ints();
    Ints nextSibling = new Ints();
    for (int member = count; member != NONE; member--) {
      if (!isLeftBehind(member)) {
        nextSibling.set(member, firstChild.get(parents.get(member)));
        firstChild.set(parents.get(member), member);
      }
    }
    write(ROOT, firstChild, nextSibling);
    return out;
  }

  /**
   * Lays the object at an offset of a layer's text over a member, and returns where it ends.
   *
   * @param shift turns such an offset into a position
   */
  private int lay(Json layer, int shift, int start, int parent) {
    int at = start + 1;
    while (layer.text.charAt(at) != '}') {
      Json name = layer.valueAt(layer.text.charAt(at) == ',' ? at + 1 : at);
      int slot = slot(parent, name.asText());
      int member = slots.get(slot);
      boolean isNew = member == NONE || isLeftBehind(member);
      if (isNew) {
        member = ++count;
        parents.set(member, parent);
        slots.set(slot, member);
      }
      if (isNew || !holdsObject(name) || !holdsObject(name(member))) {
        positions.set(member, name.start + shift);
      }
      if (count > slotCount / 3 * 2) {
        doubleSlots();
      }
      at =
          holdsObject(name)
              ? lay(layer, shift, name.end + 1, member)
              : layer.valueAt(name.end + 1).end;
    }
    return at + 1;
  }

  /** The slot that has this member, or else the free one that it would take. */
  private int slot(int parent, String name) {
    long hash = mix(seed + parent);
    for (int at = 0; at < name.length(); at++) {
      hash = mix(hash + name.charAt(at));
    }
    for (int slot = Math.floorMod(hash, slotCount); ; slot = (slot + 1) % slotCount) {
      int member = slots.get(slot);
      if (member == NONE || (parents.get(member) == parent && name(member).asText().equals(name))) {
        return slot;
      }
    }
  }

  private void doubleSlots() {
    slots = new Ints();
    slotCount *= 2;
    for (int member = 1; member <= count; member++) {
      slots.set(slot(parents.get(member), name(member).asText()), member);
    }
  }

  private void write(int parent, Ints firstChild, Ints nextSibling) {
    out.add("{");
    for (int member = firstChild.get(parent); member != NONE; member = nextSibling.get(member)) {
      Json name = name(member);
      if (holdsObject(name)) {
        out.add(name.text, name.start, name.end + 1);
        write(member, firstChild, nextSibling);
      } else {
        out.add(name.text, name.start, layers[layerOf(member)].valueAt(name.end + 1).end);
      }
      out.add(nextSibling.get(member) == NONE ? "" : ",");
    }
    out.add("}");
  }

  private boolean isLeftBehind(int member) {
    return positions.get(member) < positions.get(parents.get(member));
  }

  private Json name(int member) {
    int layer = layerOf(member);
    return layers[layer].valueAt(positions.get(member) - starts[layer] + layers[layer].start);
  }

  // No name stands at a layer's very start, so the search never finds the position itself.
  private int layerOf(int member) {
    return -Arrays.binarySearch(starts, positions.get(member)) - 2;
  }

  private static boolean holdsObject(Json name) {
    return name.text.charAt(name.end + 1) == '{';
  }

  private static long mix(long bits) {
    long spread = bits * 0x9e3779b97f4a7c15L;
    return spread ^ (spread >>> Integer.SIZE);
  }
}
