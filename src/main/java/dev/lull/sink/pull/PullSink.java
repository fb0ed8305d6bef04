package dev.lull.sink.pull;

import dev.lull.config.Section;
import dev.lull.delivery.Backlog;
import dev.lull.delivery.Expiry;
import dev.lull.delivery.Sink;
import dev.lull.delivery.SinkContext;
import dev.lull.delivery.SinkType;
import dev.lull.delivery.SinkWorker;
import dev.lull.http.AccessPolicy;
import dev.lull.http.Credential;
import dev.lull.http.Endpoint;
import java.util.List;
import java.util.Map;

/** A sink whose consumer fetches batches and confirms them. Any node serves it. */
public final class PullSink implements SinkType {

  private final String extractPath;
  private final String markPath;
  private final Credential door;
  private final Expiry expiry;

  public PullSink(String name, Section section, AccessPolicy doors) {
    Section paths = section.section("path");
    this.extractPath = SinkType.path(name, paths.find("extract"), "extract");
    this.markPath = SinkType.path(name, paths.find("mark_processed"), "mark-processed");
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
    SinkWorker courier = new SinkWorker(backlog, context.node(), wake -> SinkWorker.Duty.NONE);
    PullEndpoint desk = new PullEndpoint(sink.name(), new PullBatches(backlog));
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
