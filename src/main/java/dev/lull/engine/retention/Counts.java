package dev.lull.engine.retention;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What an erasure has done so far. */
record Counts(Map<String, Long> removed, Set<String> notes) {

  Counts() {
    this(new LinkedHashMap<>(), new LinkedHashSet<>());
  }

  void add(String what, long count) {
    if (count > 0) {
      removed.merge(what, count, Long::sum);
    }
  }
}
