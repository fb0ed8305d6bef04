package dev.lull.source.http;

import dev.lull.support.concurrent.RoundRobin;
import dev.lull.support.concurrent.Threads;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A few threads that serve sources round-robin. A source's tasks start in the order in which they
 * came, and never hold more than half of the threads, so a slow source cannot stall the others.
 */
final class FairQueue {

  private final Executor threads;
  private final int size;
  private final int mostPerSource;

  private final RoundRobin<String, Task> waiting = new RoundRobin<>();

  private final Map<String, Integer> running = new HashMap<>();
  private int busy;

  private record Task(String source, Runnable work) {}

  FairQueue(String name, int size) {
    this(Threads.pool(name, size), size);
  }

  FairQueue(Executor threads, int size) {
    this.threads = threads;
    this.size = size;
    this.mostPerSource = Math.max(1, size / 2);
  }

  /**
   * The executor for a source's tasks, which must not throw; a future's stage never does. It
   * throws, and keeps nothing, if a task needs a new thread and that cannot be started.
   */
  Executor of(String source) {
    return work -> add(new Task(source, work));
  }

  private synchronized void add(Task task) {
    if (busy < size && mayRun(task.source)) {
      // The thread is counted only once it has been started.
      threads.execute(() -> runFrom(task));
      busy++;
      running.merge(task.source, 1, Integer::sum);
    } else {
      waiting.add(task.source, task);
    }
  }

  private void runFrom(Task first) {
    for (Task task = first; task != null; task = nextAfter(task)) {
      task.work.run();
    }
  }

  private synchronized @Nullable Task nextAfter(Task done) {
    running.compute(done.source, (name, count) -> count == null || count == 1 ? null : count - 1);
    waiting.moveToBack(done.source);
    String source = waiting.keys().stream().filter(this::mayRun).findFirst().orElse(null);
    if (source == null) {
      busy--;
      return null;
    }
    running.merge(source, 1, Integer::sum);
    return waiting.take(source);
  }

  private boolean mayRun(String source) {
    return running.getOrDefault(source, 0) < mostPerSource;
  }
}
