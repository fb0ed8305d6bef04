package dev.lull.sink.delivery;

import dev.lull.rules.event.Envelope;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What one attempt carries. */
public final class Outgoing {

  private final List<Envelope> events;
  private final boolean alone;
  private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();

  public Outgoing(List<Envelope> events, boolean alone) {
    this.events = events;
    this.alone = alone;
  }

  /** At least one, and in order for each entity. */
  public List<Envelope> events() {
    return events;
  }

  /**
   * Whether this one event goes by itself: there is no batching, too few wait, or it has failed.
   */
  public boolean alone() {
    return alone;
  }

  /**
   * A cancelled attempt has its thread interrupted. A transport that blocks where interrupts do not
   * reach, as on a socket, says here how to end that.
   */
  public void onCancel(Runnable end) {
    var unused = cancelled.thenRun(end);
  }

  public boolean isCancelled() {
    return cancelled.isDone();
  }

  public void cancel() {
    cancelled.complete(true);
  }
}
