package dev.lull.app.server;

import dev.lull.support.concurrent.Threads;
import java.util.concurrent.Executor;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Jetty's thread pool, and the few threads that write the answers to a committed batch.
 *
 * <p>After each answer Jetty hands its connection to the pool, to look for the next request, and so
 * wakes a thread for every event. No handler blocks, so that can queue up behind the batch's other
 * answers instead. By then the next request has often arrived, and the selector is spared as well.
 * The selector's own jobs, of opening and closing a connection, go the same way. A burst of
 * connections would otherwise have it wait while a thread is started for each.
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
