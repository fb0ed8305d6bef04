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

  /** There is at least one event, and each entity's are in order. */
  public List<Envelope> events() {
    return events;
  }

  /**
   * Whether this is a single event and not a list. It is if the sink has no batching, if too few
   * events wait, or if the event has failed before.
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
