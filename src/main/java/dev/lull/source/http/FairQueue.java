package dev.lull.source.http;

import static java.util.Objects.requireNonNull;

import dev.lull.support.concurrent.Threads;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * A few threads at which sources take turns. A source's own work starts in the order in which it
 * came, and never holds more than half of the threads, so a slow source leaves room for the rest.
 */
final class FairQueue {

  private final Executor threads;
  private final int size;
  private final int mostPerSource;

  /** In the order of their next turns. */
  private final Map<String, Queue<Runnable>> waiting = new LinkedHashMap<>();

  private final Map<String, Integer> running = new HashMap<>();
  private int busy;

  FairQueue(String name, int size) {
    this.threads = Threads.pool(name, size);
    this.size = size;
    this.mostPerSource = Math.max(1, size / 2);
  }

  Executor of(String source) {
    return work -> add(source, work);
  }

  private synchronized void add(String source, Runnable work) {
    waiting.computeIfAbsent(source, first -> new ArrayDeque<>()).add(work);
    startNext();
  }

  private synchronized void finish(String source) {
    busy--;
    running.compute(source, (name, count) -> count == null || count == 1 ? null : count - 1);
    // To the back again, behind the sources that came while this work ran.
    Queue<Runnable> rest = waiting.remove(source);
    if (rest != null) {
      waiting.put(source, rest);
    }
    startNext();
  }

  private void startNext() {
    if (busy < size) {
      waiting.keySet().stream()
          .filter(source -> running.getOrDefault(source, 0) < mostPerSource)
          .findFirst()
          .ifPresent(this::start);
    }
  }

  private void start(String source) {
    Queue<Runnable> queue = requireNonNull(waiting.remove(source));
    Runnable work = queue.remove();
    if (!queue.isEmpty()) {
      waiting.put(source, queue);
    }
    busy++;
    running.merge(source, 1, Integer::sum);
    threads.execute(
        () -> {
          try {
            work.run();
          } finally {
            finish(source);
          }
        });
  }
}
