package dev.lull.source.http;

import static java.util.Objects.requireNonNullElse;

import dev.lull.support.concurrent.Throttle;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts, records and logs the requests that are answered with an error. */
final class RefusalReporter {

  private static final Logger log = LoggerFactory.getLogger(RefusalReporter.class);

  private final MeterRegistry registry;
  private final Consumer<Refusal> record;
  private final Map<String, Throttle> logging = new ConcurrentHashMap<>();

  RefusalReporter(MeterRegistry registry, Consumer<Refusal> record) {
    this.registry = registry;
    this.record = record;
  }

  /** The source is null where the request names none that exists. */
  void report(@Nullable String source, Exchange exchange, Problem problem, @Nullable String body) {
    String reason = Text.brief(String.valueOf(problem.getMessage()), 500);
    Counter.builder("lull.requests.refused")
        .description("Ingest requests that were answered with an error.")
        .tags("source", requireNonNullElse(source, ""), "status", String.valueOf(problem.status()))
        .register(registry)
        .increment();
    record.accept(
        new Refusal(
            Instant.now(),
            source,
            Text.brief(exchange.method(), 20),
            problem.status(),
            reason,
            body));
    if (source != null
        && logging.computeIfAbsent(source, first -> new Throttle(Duration.ofSeconds(1))).allows()) {
      // The message of a 400 may quote the body, and the URL may hold a token.
      log.warn(
          "Source {} answered {} to {}: {}",
          source,
          problem.status(),
          Request.getRemoteAddr(exchange.request()),
          problem.status() == 400 ? "the request is malformed; \"lull refused\" says why" : reason);
    }
  }
}
