package dev.lull.app.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * Ends a process that cannot recover, so that its service manager starts it again. Running out of
 * memory for one request or one window is not such a case, since the work is tried again or set
 * aside. A thread that has died of it is one. So is a class whose initializer has, because the JVM
 * never runs an initializer twice.
 */
public final class FatalErrors {

  /** EX_SOFTWARE of sysexits.h. */
  private static final int EXIT_CODE = 70;

  /** Encoded beforehand, since there may be no memory left by then. */
  private static final byte[] LAST_WORDS =
      "Lull cannot recover from this error, and exits so that it can be restarted:\n"
          .getBytes(UTF_8);

  private FatalErrors() {}

  public static void exitOnThem() {
    // These three calls change nothing. They load the classes that the handler and halt() need,
    // which a full heap would prevent.
    boolean unused = isFatal(new IllegalStateException());
    System.err.write(LAST_WORDS, 0, 0);
    Runtime.getRuntime().removeShutdownHook(new Thread("never added"));
    Thread.setDefaultUncaughtExceptionHandler(FatalErrors::onUncaught);
    ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(new LoggedErrors());
  }

  private static void onUncaught(Thread thread, Throwable failure) {
    if (isFatal(failure)) {
      exit(failure);
    }
    LoggerFactory.getLogger(FatalErrors.class).error("{} has failed", thread.getName(), failure);
  }

  private static boolean isFatal(Throwable uncaught) {
    return uncaught instanceof OutOfMemoryError || uncaught instanceof LinkageError;
  }

  /** A class that is missing, or that fails for a reason of its own, would do so at each start. */
  private static boolean isClassBrokenByMemory(Throwable failure) {
    return failure instanceof NoClassDefFoundError
        && String.valueOf(failure.getMessage()).startsWith("Could not initialize")
        && (failure.getCause() == null || failure.getCause().toString().contains("OutOfMemory"));
  }

  /** Skips the orderly stop, which may need what is broken. A kill loses nothing either. */
  private static void exit(Throwable failure) {
    try {
      System.err.write(LAST_WORDS, 0, LAST_WORDS.length);
      failure.printStackTrace(System.err);
    } finally {
      Runtime.getRuntime().halt(EXIT_CODE);
    }
  }

  /** Sees the errors that Jetty, a future or Lull itself has caught, at any log level. */
  private static final class LoggedErrors extends TurboFilter {
    @Override
    public FilterReply decide(
        @Nullable Marker marker,
        Logger logger,
        Level level,
        @Nullable String format,
        @Nullable Object @Nullable [] arguments,
        @Nullable Throwable thrown) {
      Object last =
          arguments == null || arguments.length == 0 ? thrown : arguments[arguments.length - 1];
      for (Object cause = last; cause instanceof Throwable error; cause = error.getCause()) {
        if (isClassBrokenByMemory(error)) {
          exit(error);
        }
      }
      return FilterReply.NEUTRAL;
    }
  }
}
