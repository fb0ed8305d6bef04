package dev.lull.source.http;

import dev.lull.concurrent.Threads;
import dev.lull.concurrent.Throttle;
import dev.lull.http.Endpoint;
import dev.lull.http.Exchange;
import dev.lull.http.Problem;
import dev.lull.http.Reply;
import dev.lull.pipeline.Pipeline;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.jetty.server.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves sources' requests: reads, authenticates, decodes, submits, and answers after the commit.
 */
public final class Ingest {

  private static final Logger log = LoggerFactory.getLogger(Ingest.class);

  /** A body up to this size is decoded on the thread that read it, which spares a hand-over. */
  private static final int SMALL_BODY = 32 << 10;

  /** What an event takes on the heap besides its text, on its way through the writer. */
  private static final int EVENT_OVERHEAD = 600;

  private static final Duration LONGEST_WAIT_TO_DECODE = Duration.ofSeconds(2);

  private final Pipeline pipeline;
  private final int maxBody;
  private final MeterRegistry registry;
  private final MemoryBudget memory;
  private final Executor decoders;

  public Ingest(Pipeline pipeline, int maxBody, MeterRegistry registry) {
    this.pipeline = pipeline;
    this.maxBody = maxBody;
    this.registry = registry;
    long heap = Runtime.getRuntime().maxMemory();
    this.memory = new MemoryBudget(heap / 5);
    // Decoding takes several times a body's size for a moment, so the heap bounds how many do.
    long affordable = Math.max(1, heap / (32L * maxBody));
    this.decoders =
        Threads.pool(
            "decoding", (int) Math.min(affordable, Runtime.getRuntime().availableProcessors()));
  }

  public Endpoint endpoint(Intake source) {
    Throttle logging = new Throttle(Duration.ofSeconds(1));
    return exchange -> {
      Optional<Reply> options =
          exchange.method().equals("OPTIONS")
              ? source.sender().options(exchange)
              : Optional.empty();
      if (options.isPresent()) {
        exchange.reply(options.get());
        return;
      }
      exchange.requireMethod("POST", "PUT");
      MemoryBudget.Share share = memory.new Share();
      exchange.reply(
          BodyReader.read(exchange.request(), maxBody, share)
              .thenCompose(raw -> schedule(source, exchange, raw, share))
              .handle(
                  (reply, failure) -> {
                    share.release();
                    return failure == null
                        ? reply
                        : refuse(source, exchange, Problem.of(failure), logging);
                  }));
    };
  }

  private CompletableFuture<Reply> schedule(
      Intake source, Exchange exchange, byte[] raw, MemoryBudget.Share share) {
    if (raw.length <= SMALL_BODY && exchange.header("Content-Encoding") == null) {
      return accept(source, exchange, raw, share);
    }
    long deadline = System.nanoTime() + LONGEST_WAIT_TO_DECODE.toNanos();
    return CompletableFuture.completedFuture(raw)
        .thenComposeAsync(
            body ->
                System.nanoTime() - deadline > 0
                    ? CompletableFuture.failedFuture(Problem.overloaded())
                    : accept(source, exchange, body, share),
            decoders);
  }

  private CompletableFuture<Reply> accept(
      Intake source, Exchange exchange, byte[] raw, MemoryBudget.Share share) {
    source.door().check(exchange, raw);
    Inbound request =
        new Inbound(
            exchange.headers(),
            exchange::query,
            BodyReader.inflate(raw, exchange.header("Content-Encoding"), maxBody));
    Optional<Reply> handshake = source.sender().handshake(request);
    if (handshake.isPresent()) {
      return CompletableFuture.completedFuture(handshake.get());
    }
    Decoded decoded = source.decode(request, maxBody);
    share.resize(2 * decoded.size() + (long) EVENT_OVERHEAD * decoded.events().size());
    return pipeline
        .submit(
            source.rules(),
            decoded.events().stream().map(source.screen()::apply).toList(),
            decoded.notes())
        .thenApply(receipt -> Reply.json(202, receipt.toJson()));
  }

  private Reply refuse(Intake source, Exchange exchange, Problem problem, Throttle logging) {
    Counter.builder("lull.requests.refused")
        .description("Ingest requests that were answered with an error.")
        .tags("source", source.name(), "status", String.valueOf(problem.status()))
        .register(registry)
        .increment();
    if (logging.allows()) {
      // The message of a 400 may quote the body, and the URL may hold a token.
      log.warn(
          "Source {} answered {} to {}: {}",
          source.name(),
          problem.status(),
          Request.getRemoteAddr(exchange.request()),
          problem.status() == 400
              ? "the request is malformed; its sender was told why"
              : problem.getMessage());
    }
    return problem.toReply();
  }
}
