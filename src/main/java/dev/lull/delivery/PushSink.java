package dev.lull.delivery;

import dev.lull.config.Section;

/** A sink that Lull sends to, through a transport. */
public final class PushSink implements SinkType {

  private final Transport transport;
  private final RetryPolicy retries;
  private final Expiry expiry;

  public PushSink(Section section, Transport transport) {
    this.transport = transport;
    this.retries = RetryPolicy.read(section);
    this.expiry = new Expiry(section);
  }

  @Override
  public String target() {
    return transport.target();
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    Backlog backlog = new Backlog(sink, expiry, context);
    return new SinkWorker(
        backlog,
        context.node(),
        wake -> new Dispatcher(backlog, transport, retries, context.node(), wake));
  }
}
