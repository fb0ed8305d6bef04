package dev.lull.engine.write;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The keys, entities and event ids that this node's running transactions work on. Transactions that
 * share none of these may overlap. Claims keep requests in order and avoid conflicts. No stored
 * data depends on them, since every write checks its rows.
 */
public final class Claims {

  /** Work that takes so much memory that only one transaction at a time may do it. */
  public enum Limited {
    LARGE_REQUEST,
    LARGE_WINDOW
  }

  private final List<Claim> open = new ArrayList<>();

  public synchronized Claim open() {
    Claim claim = new Claim();
    open.add(claim);
    return claim;
  }

  /** What one transaction has claimed, until it is closed. */
  public final class Claim implements AutoCloseable {

    private final Set<Object> held = new HashSet<>();

    /** Claims all of these, unless another transaction has claimed any of them. */
    public boolean tryAdd(List<?> resources) {
      synchronized (Claims.this) {
        for (Claim other : open) {
          if (!equals(other) && !Collections.disjoint(other.held, resources)) {
            return false;
          }
        }
        held.addAll(resources);
        return true;
      }
    }

    @Override
    public void close() {
      synchronized (Claims.this) {
        open.remove(this);
      }
    }
  }
}
