package dev.lull.sink;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Doors;
import dev.lull.http.Endpoint;
import java.util.List;
import java.util.Map;

/** A sink whose consumer fetches batches and confirms them. Any node serves it. */
final class PullOutlet implements Outlet {

  private final String extractPath;
  private final String markPath;
  private final Credential door;
  private final Expiry expiry;

  PullOutlet(String name, Section section, Doors doors) {
    Section paths = section.section("path");
    this.extractPath = SinkReader.path(name, paths.find("extract"), "extract");
    this.markPath = SinkReader.path(name, paths.find("mark_processed"), "mark-processed");
    paths.rejectUnknownKeys();
    if (extractPath.equals(markPath)) {
      throw paths.error("extract and mark_processed need different paths");
    }
    this.door = doors.sink(section, List.of());
    this.expiry = new Expiry(section);
  }

  @Override
  public String target() {
    return extractPath;
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    Backlog backlog = new Backlog(sink, expiry, context);
    Courier courier = new Courier(backlog, context.node(), wake -> Courier.Duty.NONE);
    PullDesk desk = new PullDesk(sink.name(), new PullBatches(backlog));
    return new Running() {
      @Override
      public void wake() {
        courier.wake();
        desk.wake();
      }

      @Override
      public Map<String, Endpoint> routes() {
        return Map.of(
            extractPath,
            guarded("GET", desk::extract),
            markPath,
            guarded("POST", desk::markProcessed));
      }

      @Override
      public void hangUp() {
        desk.stopWaiting();
      }

      @Override
      public void close() {
        desk.close();
        courier.close();
      }
    };
  }

  private Endpoint guarded(String method, Endpoint endpoint) {
    return exchange -> {
      exchange.requireMethod(method);
      door.check(exchange, new byte[0]);
      endpoint.serve(exchange);
    };
  }
}
