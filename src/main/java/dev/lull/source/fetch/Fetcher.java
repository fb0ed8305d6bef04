package dev.lull.source.fetch;

import dev.lull.support.text.EventTypes;

/**
 * The protocol and settings of a source that fetches. Making one contacts nobody, since {@code lull
 * check} does that too.
 */
@FunctionalInterface
public interface Fetcher {

  /** Starts from what is stored. Called on the one node that holds the source's lease. */
  Session open(Progress progress) throws InterruptedException;

  /** What it took from elsewhere than its section, so that a change of that counts as one too. */
  default String unwrittenSettings() {
    return "";
  }

  /** The types of the events that it makes. A pattern that none of them can match is refused. */
  default EventTypes eventTypes() {
    return EventTypes.ANY;
  }

  /** Whether a request to the source says only that there is something to fetch. */
  default boolean pushStartsPoll() {
    return false;
  }

  /**
   * A fetcher at work, used by one thread at a time. It lasts across polls, until a step or a
   * commit fails, the lease is lost, or the source is reset or changed. Then it is closed, and the
   * next one starts from what was committed, so what it keeps in fields never needs undoing.
   */
  @FunctionalInterface
  interface Session extends AutoCloseable {

    /**
     * Does a bounded piece of work, such as a page, or the messages that come while it waits. What
     * it has noted in its {@link Progress} is committed if it returns, and discarded if it throws.
     * Its thread is interrupted when the source must stop.
     *
     * @throws FetchException to say what is wrong and what to do about it
     */
    Next step() throws InterruptedException;

    /** Ends a call that an interrupt does not reach. Only this is called from another thread. */
    default void cancel() {}

    @Override
    default void close() {}
  }
}
