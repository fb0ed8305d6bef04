package dev.lull.app.server;

import dev.lull.support.concurrent.Threads;
import java.util.concurrent.Executor;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Jetty's thread pool, and the few threads that write the answers to a committed batch.
 *
 * <p>After each answer, Jetty submits a job that reads the connection's next request. In its own
 * pool, that would wake a thread for every event. No handler blocks, so these jobs queue behind the
 * batch's other answers instead. The jobs that open and close connections go there too, since the
 * selector would otherwise wait for a new thread for each connection of a burst.
 */
final class WebThreads extends QueuedThreadPool {

  private final Executor answering =
      Threads.pool("answers", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

  WebThreads() {
    setName("http");
  }

  Executor answering() {
    return answering;
  }

  @Override
  public void execute(Runnable job) {
    if (job instanceof AbstractConnection
        || job.getClass().getEnclosingClass() == ManagedSelector.class) {
      answering.execute(job);
    } else {
      super.execute(job);
    }
  }
}
