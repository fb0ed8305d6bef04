package dev.lull.sink.pull;

import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.sink.delivery.queue.Backlog;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A sink whose workers fetch batches and confirm them. Any node serves it. */
public final class PullSink implements SinkType {

  private static final Key<String> EXTRACT =
      Key.of("extract", Kind.TEXT, "The route that hands out batches.").orElse("extract");
  private static final Key<String> MARK =
      Key.of("mark_processed", Kind.TEXT, "The route that confirms one.").orElse("mark-processed");
  private static final Key<String> EXTEND =
      Key.of("extend", Kind.TEXT, "The route that prolongs a batch's lease.").orElse("extend");
  private static final Key<Section> PATH =
      Key.of(
          "path",
          Kind.group(Keys.of(EXTRACT, MARK, EXTEND)),
          "Other names for the routes under the sink's name.");

  public static final Keys KEYS = AccessPolicy.KEYS.and(QueuePolicy.KEYS).and(PATH);

  private final String extractPath;
  private final String markPath;
  private final String extendPath;
  private final Credential credential;
  private final QueuePolicy policy;

  public PullSink(String name, Section section, AccessPolicy access) {
    Section paths = section.section(PATH);
    this.extractPath = SinkType.path(name, paths, EXTRACT);
    this.markPath = SinkType.path(name, paths, MARK);
    this.extendPath = SinkType.path(name, paths, EXTEND);
    paths.rejectUnknownKeys();
    if (Stream.of(extractPath, markPath, extendPath).distinct().count() < 3) {
      throw paths.error("extract, mark_processed and extend need different paths");
    }
    this.credential = access.sink(section, List.of());
    this.policy = QueuePolicy.read(section);
  }

  @Override
  public String target() {
    return extractPath;
  }

  @Override
  public Running open(Sink sink, SinkContext context) {
    return new PullWorker(this, new Backlog(sink, policy, context), context);
  }

  QueuePolicy policy() {
    return policy;
  }

  Map<String, Endpoint> routes(Consumer<PullCall> calls) {
    return Map.of(
        extractPath,
        guarded("GET", exchange -> calls.accept(PullCall.extract(exchange))),
        markPath,
        guarded("POST", exchange -> calls.accept(PullCall.mark(exchange))),
        extendPath,
        guarded("POST", exchange -> calls.accept(PullCall.extend(exchange))));
  }

  private Endpoint guarded(String method, Endpoint endpoint) {
    return exchange -> {
      exchange.requireMethod(method);
      credential.check(exchange);
      endpoint.serve(exchange);
    };
  }
}
