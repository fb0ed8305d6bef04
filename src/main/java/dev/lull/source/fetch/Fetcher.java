package dev.lull.source.fetch;

import dev.lull.support.text.EventTypes;

/**
 * The protocol and settings of a source that fetches. Its constructor must contact nobody, since
 * {@code lull check} calls it too. Whatever it learns from Lull's database belongs in the session.
 */
@FunctionalInterface
public interface Fetcher {

  /**
   * Opens a session that starts from what is stored. Only the holder of the source's lease does.
   */
  Session open(Progress progress) throws InterruptedException;

  /** Settings from outside the file, such as a variable. A change of them restarts the source. */
  default String unwrittenSettings() {
    return "";
  }

  /**
   * The types of the events that the source makes. A pattern that none of them can match is
   * refused.
   */
  default EventTypes eventTypes() {
    return EventTypes.ANY;
  }

  /** Whether a request to the source makes no event, and only starts a poll. */
  default boolean pushStartsPoll() {
    return false;
  }

  /**
   * A fetcher at work, used by one thread at a time. It lasts across polls, until a step or a
   * commit fails, the lease is lost, or the source is reset or changed. It is then closed, and the
   * next session starts from what was committed, so a session never has to undo its fields.
   */
  @FunctionalInterface
  interface Session extends AutoCloseable {

    /**
     * Does a bounded piece of work, such as a page, or the messages that come while it waits. What
     * the step has staged in its {@link Progress} is committed if it returns, and discarded if it
     * throws. Its thread is interrupted when the source must stop.
     *
     * @throws FetchException to say what is wrong and what to do about it
     */
    Next step() throws InterruptedException;

    /** Ends a blocking call that ignores interrupts. No other method is called during a step. */
    default void cancel() {}

    @Override
    default void close() {}
  }
}
