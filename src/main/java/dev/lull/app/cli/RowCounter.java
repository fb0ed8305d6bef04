package dev.lull.app.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongConsumer;

/** Shows the progress of a long copy, in a line every two seconds. A short one prints nothing. */
final class RowCounter implements LongConsumer {

  private static final long INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

  private final PrintWriter out;
  private final String format;
  private long rows;
  private long shownAt = System.nanoTime();

  RowCounter(PrintWriter out, String format) {
    this.out = out;
    this.format = format;
  }

  @Override
  public void accept(long more) {
    rows += more;
    if (System.nanoTime() - shownAt > INTERVAL_NANOS) {
      shownAt = System.nanoTime();
      out.println(format.formatted(rows));
      out.flush();
    }
  }
}
