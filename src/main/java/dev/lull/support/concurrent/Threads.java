package dev.lull.support.concurrent;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Named daemon threads. None of them keeps the process alive. */
public final class Threads {

  private Threads() {}

  public static ThreadFactory named(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      // Libraries find their plug-ins through this loader, and the creating thread may have
      // another.
      thread.setContextClassLoader(Threads.class.getClassLoader());
      return thread;
    };
  }

  /** A pool whose threads end when it has been idle for a while, so it needs no shutting down. */
  public static ThreadPoolExecutor pool(String name, int size) {
    var pool =
        new ThreadPoolExecutor(
            size, size, 60, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** One thread for timers, most of which are cancelled before they fire. */
  public static ScheduledExecutorService timer(String name) {
    var timer = new ScheduledThreadPoolExecutor(1, named(name));
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(60, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }
}
