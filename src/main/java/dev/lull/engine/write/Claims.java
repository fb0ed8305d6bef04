package dev.lull.engine.write;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the turns that are under way on this node work on: keys, entities and event ids. Turns that
 * share none of these may overlap. Nothing but order and speed depends on it, since every write
 * checks what it went by.
 */
public final class Claims {

  /** Names that keep work which takes much memory to one turn at a time. */
  public enum Scarce {
    LARGE_REQUEST,
    LARGE_WINDOW
  }

  private final List<Claim> open = new ArrayList<>();

  public Claim open() {
    Claim claim = new Claim();
    open.add(claim);
    return claim;
  }

  public final class Claim implements AutoCloseable {

    private final Set<Object> names = new HashSet<>();

    /** Whether no other claim has any of these. */
    public boolean mayHave(List<?> wanted) {
      for (Claim other : open) {
        if (!equals(other)
            && !other.names.isEmpty()
            && !Collections.disjoint(other.names, wanted)) {
          return false;
        }
      }
      return true;
    }

    public boolean isEmpty() {
      return names.isEmpty();
    }

    public void add(List<?> wanted) {
      names.addAll(wanted);
    }

    @Override
    public void close() {
      open.remove(this);
    }
  }
}
