package dev.lull.source.http;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.ingest.Checkpoint;
import dev.lull.engine.ingest.Receipt;
import dev.lull.source.DropAndRedact;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.concurrent.Spool;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.http.RequestHead;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.jspecify.annotations.Nullable;

/**
 * Serves sources' requests: reads, authenticates, decodes, submits, and answers after the commit.
 */
public final class Ingest {

  /** A body up to this size is read before its sender's credential is checked. */
  private static final int SMALL_BODY = 32 << 10;

  /** Larger bodies take long enough to have threads of their own. */
  private static final int LARGE_BODY = 512 << 10;

  /** Most senders have given up after this long. */
  private static final Duration LONGEST_WAIT_TO_DECODE = Duration.ofSeconds(10);

  /** This is under the 30 seconds for which a connection may be silent. */
  private static final Duration LONGEST_WAIT_FOR_MEMORY = Duration.ofSeconds(20);

  /** A body is expected to have an event in every so many bytes, up to a number of events. */
  private static final int BYTES_PER_EVENT = 32;

  private static final int MOST_EVENTS_EXPECTED = 5000;

  private final Pipeline pipeline;
  private final int maxBody;
  private final RefusalReporter refusals;
  private final Consumer<String> startPoll;
  private final FairQueue decoding;
  private final FairQueue decodingLarge;
  private final FairQueue waitingForNetwork = new FairQueue("checking senders", 8);

  /**
   * Neither consumer may block. {@code startPoll} gets the name of a source that should poll now.
   */
  public Ingest(
      Pipeline pipeline,
      int maxBody,
      MeterRegistry registry,
      Consumer<Refusal> refused,
      Consumer<String> startPoll) {
    this.pipeline = pipeline;
    this.maxBody = maxBody;
    this.refusals = new RefusalReporter(registry, refused);
    this.startPoll = startPoll;
    int cores = Runtime.getRuntime().availableProcessors();
    this.decoding = new FairQueue("decoding", 2 * cores);
    this.decodingLarge = new FairQueue("decoding large bodies", 2 * cores);
  }

  public Endpoint endpoint(Intake source) {
    return endpoint(source, request -> Act.NONE);
  }

  /** An endpoint whose requests commit together with their record in the audit trail. */
  public Endpoint endpoint(Intake source, Function<RequestHead, Act> actOf) {
    return exchange -> new Call(source, exchange, actOf).start();
  }

  /** Answers 404 for any path under {@code /ingest/} that names no source which takes requests. */
  public Endpoint unknownSource() {
    return exchange -> {
      // What follows the name may be a token.
      String name =
          Text.brief(exchange.path().substring("/ingest/".length()).split("/", 2)[0], 100);
      Problem problem = Problem.notFound("there is no source \"" + name + "\" that takes requests");
      refusals.report(null, exchange, problem, null);
      exchange.fail(problem);
    };
  }

  /** What a body will probably cost. Few give more events than this, or much larger ones. */
  private static long estimate(long length) {
    return MemoryBudget.cost(
        length + length / 4 + 1024, Math.min(1 + length / BYTES_PER_EVENT, MOST_EVENTS_EXPECTED));
  }

  /**
   * One request on its way. It reserves memory once its body has arrived, and keeps it until it is
   * answered. If inflating or mapping the body needs more, it gives the reservation back and starts
   * again with a larger one, so it never waits while it holds memory.
   */
  private final class Call {
    private final Intake source;
    private final Exchange exchange;
    private final Function<RequestHead, Act> actOf;
    private final Spool body = new Spool();
    private @Nullable MemoryReservation reservation;
    private @Nullable String startOfBody;

    Call(Intake source, Exchange exchange, Function<RequestHead, Act> actOf) {
      this.actOf = actOf;
      this.source = source;
      this.exchange = exchange;
    }

    void start() {
      exchange.reply(
          BodyReader.read(exchange.request(), maxBody, body, refusalOfHead())
              .thenCompose(whole -> reserve(estimate(whole.length())))
              .handle(
                  (reply, failure) -> {
                    releaseMemory();
                    body.close();
                    return failure == null ? reply : refuse(Problem.of(failure));
                  }));
    }

    /** Checks the credential early where the head alone decides, so that no large body is kept. */
    private @Nullable Problem refusalOfHead() {
      long length = exchange.request().getLength();
      if ((length >= 0 && length <= SMALL_BODY) || !source.admitsByHead()) {
        return null;
      }
      try {
        source.authenticate(
            new Inbound(exchange, new byte[0], source.decoder(), maxBody, Long.MAX_VALUE),
            source.proof());
        return null;
      } catch (Problem unauthenticated) {
        return exchange.method().equals("HEAD") ? null : unauthenticated;
      }
    }

    private CompletableFuture<Reply> reserve(long bytes) {
      releaseMemory();
      MemoryReservation memory = MemoryBudget.process().reserve("source " + source.name(), bytes);
      reservation = memory;
      boolean compressed = exchange.header("Content-Encoding") != null;
      FairQueue usual = source.proof().blocks() ? waitingForNetwork : decoding;
      FairQueue queue = compressed || body.length() > LARGE_BODY ? decodingLarge : usual;
      return memory
          .granted()
          .orTimeout(LONGEST_WAIT_FOR_MEMORY.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionallyCompose(late -> CompletableFuture.failedFuture(Problem.overloaded()))
          .thenApply(granted -> System.nanoTime() + LONGEST_WAIT_TO_DECODE.toNanos())
          .thenComposeAsync(
              deadline ->
                  System.nanoTime() - deadline > 0
                      ? CompletableFuture.failedFuture(Problem.overloaded())
                      : process(memory, bytes),
              queue.of(source.name()));
    }

    private CompletableFuture<Reply> process(MemoryReservation memory, long reserved) {
      Inbound request = new Inbound(exchange, bytes(), source.decoder(), maxBody, reserved);
      try {
        Optional<Reply> handshake = source.admit(request, source.proof());
        request.checkMemory();
        if (request.isAuthenticated()) {
          source.proof().followUp(request);
        }
        if (handshake.isPresent()) {
          return CompletableFuture.completedFuture(handshake.get());
        }
        if (source.startsPoll()) {
          startPoll.accept(source.name());
          return CompletableFuture.completedFuture(Reply.OK);
        }
        Decoded decoded = source.decode(request, maxBody);
        Function<Receipt, Reply> success = source.success(request);
        request.checkMemory();
        body.close();
        memory.shrinkTo(request.memoryNeeded());
        Act act = actOf.apply(exchange);
        int sent = decoded.events().size();
        Checkpoint audit =
            act.equals(Act.NONE) ? Checkpoint.NONE : batch -> batch.then(act.statements(sent));
        return pipeline
            .submit(source.rules(), decoded.events(), decoded.notes(), audit)
            .thenApply(success);
      } catch (Problem | InvalidInputException e) {
        if (request.memoryNeeded() > reserved) {
          // Doubling keeps the attempts few, and their work within twice that of the last.
          return reserve(Math.max(2 * request.memoryNeeded(), MemoryBudget.SMALL_RESERVATION));
        }
        throw explain(Problem.of(e), request);
      }
    }

    private byte[] bytes() {
      try {
        return body.toBytes();
      } catch (IOException e) {
        throw BodyReader.cannotSpool(e);
      }
    }

    private void releaseMemory() {
      if (reservation != null) {
        reservation.close();
      }
    }

    private Problem explain(Problem problem, Inbound request) {
      String reason = String.valueOf(problem.getMessage());
      if (source.hasPrivateBodies()) {
        return problem.status() == 400
            ? new Problem(400, DropAndRedact.withoutInput(reason))
            : problem;
      }
      if (!request.isAuthenticated()) {
        return problem;
      }
      startOfBody = request.startOfBody();
      return new Problem(problem.status(), request.withoutTokens(reason));
    }

    private Reply refuse(Problem problem) {
      refusals.report(source.name(), exchange, problem, startOfBody);
      if (problem.status() == 405) {
        exchange.response().getHeaders().put(HttpHeader.ALLOW, String.join(", ", source.methods()));
      } else if (problem.status() == 401 && exchange.path().startsWith("/ingest/")) {
        // Some senders give their password only when asked. A browser would ask its user.
        exchange
            .response()
            .getHeaders()
            .add(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"lull\", charset=\"UTF-8\"");
      }
      return problem.toReply();
    }
  }
}
