package dev.lull.sink;

import dev.lull.config.Section;

/** A sink that Lull sends to, through a transport. */
final class PushOutlet implements Outlet {

  private final Transport transport;
  private final RetryPolicy retries;
  private final Expiry expiry;

  PushOutlet(Section section, Transport transport) {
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
    return new Courier(
        backlog,
        context.node(),
        wake -> new Dispatcher(backlog, transport, retries, context.node(), wake));
  }
}
