package dev.lull.app.cli;

import dev.lull.support.concurrent.Threads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;

/** The signals of a process that serves until it is told to stop. */
final class Signals {

  private Signals() {}

  /**
   * Runs {@code stop} before the process ends. SIGTERM then exits with 0, since service managers
   * take the JVM's own 143 for a failure.
   */
  static void stopWith(Runnable stop) {
    Runtime.getRuntime().addShutdownHook(Threads.named("stopping").newThread(stop));
    on("TERM", () -> System.exit(0));
  }

  /**
   * Runs {@code action} on a new thread for each such signal. Java's only API for this is called by
   * reflection, because the compiler's warning about naming it cannot be suppressed.
   */
  static void on(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(Signals.class).warn("This JVM does not let Lull handle SIG{}", name);
    }
  }
}
