package dev.lull.source.http;

import dev.lull.engine.Pipeline;
import dev.lull.engine.ingest.Receipt;
import dev.lull.source.DropAndRedact;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.http.Endpoint;
import dev.lull.support.http.Exchange;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Reply;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpHeader;
import org.jspecify.annotations.Nullable;

/**
 * Serves sources' requests: reads, authenticates, decodes, submits, and answers after the commit.
 */
public final class Ingest {

  /** A body up to this size may be decoded on the thread that read it, which spares a hand-over. */
  private static final int SMALL_BODY = 32 << 10;

  /** Larger bodies take long enough to have threads of their own. */
  private static final int LARGE_BODY = 512 << 10;

  /** By then most senders have given up. */
  private static final Duration LONGEST_WAIT_TO_DECODE = Duration.ofSeconds(10);

  /** Under the 30 seconds for which a connection may be silent. */
  private static final Duration LONGEST_WAIT_FOR_MEMORY = Duration.ofSeconds(20);

  /** Short enough that a request outlasts a few slow senders before its own wait ends. */
  private static final Duration SLOW_AFTER = Duration.ofSeconds(5);

  private final Pipeline pipeline;
  private final int maxBody;
  private final RefusalReporter refusals;
  private final Consumer<String> startPoll;
  private final BodyMemory memory;
  private final FairQueue decoding;
  private final FairQueue decodingLarge;
  private final FairQueue waitingForNetwork = new FairQueue("checking senders", 8);

  /** Neither consumer may block. The last is given the name of a source that should poll now. */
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
    this.memory = new BodyMemory(MemoryBudget.process(), LONGEST_WAIT_FOR_MEMORY, SLOW_AFTER);
    this.decoding = new FairQueue("decoding", 2 * cores);
    this.decodingLarge = new FairQueue("decoding large bodies", 2 * cores);
  }

  public Endpoint endpoint(Intake source) {
    // The rules' expressions run on the thread that submits.
    boolean cheap = source.isCheap() && source.rules().isCheap();
    return exchange -> new Visit(source, cheap, exchange).start();
  }

  /** For any path under {@code /ingest/} that names no source which takes requests. */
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

  /** One request on its way. It does not hold the body, which can go once it is decoded. */
  private final class Visit {
    private final Intake source;
    private final boolean cheap;
    private final Exchange exchange;
    private final BodyMemory.Share share = memory.new Share();
    private @Nullable String startOfBody;

    Visit(Intake source, boolean cheap, Exchange exchange) {
      this.source = source;
      this.cheap = cheap;
      this.exchange = exchange;
    }

    void start() {
      exchange.reply(
          BodyReader.read(exchange.request(), maxBody, share, refusalOfHead())
              .thenCompose(this::schedule)
              .handle(
                  (reply, failure) -> {
                    share.release();
                    return failure == null ? reply : refuse(Problem.of(failure));
                  }));
    }

    /** Where the head alone shows a stranger, a large body takes no memory. */
    private @Nullable Problem refusalOfHead() {
      long length = exchange.request().getLength();
      if ((length >= 0 && length <= SMALL_BODY) || !source.admitsByHead()) {
        return null;
      }
      try {
        source.authenticate(
            new Inbound(exchange, new byte[0], source.decoder(), maxBody, Footprint.uncharged()),
            source.proof());
        return null;
      } catch (Problem stranger) {
        return exchange.method().equals("HEAD") ? null : stranger;
      }
    }

    private CompletableFuture<Reply> schedule(byte[] raw) {
      share.arrived();
      boolean compressed = exchange.header("Content-Encoding") != null;
      if (cheap && raw.length <= SMALL_BODY && !compressed) {
        return take(raw);
      }
      FairQueue queue = source.proof().blocks() ? waitingForNetwork : decoding;
      long deadline = System.nanoTime() + LONGEST_WAIT_TO_DECODE.toNanos();
      return CompletableFuture.completedFuture(raw)
          .thenComposeAsync(
              body ->
                  System.nanoTime() - deadline > 0
                      ? CompletableFuture.failedFuture(Problem.overloaded())
                      : take(body),
              ((compressed || raw.length > LARGE_BODY) ? decodingLarge : queue).of(source.name()));
    }

    private CompletableFuture<Reply> take(byte[] raw) {
      Footprint footprint = new Footprint(share::tryHold);
      Inbound request = new Inbound(exchange, raw, source.decoder(), maxBody, footprint);
      try {
        Optional<Reply> handshake = source.admit(request, source.proof());
        footprint.requireNoLack();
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
        return submit(request);
      } catch (Problem | InvalidInputException e) {
        if (footprint.lacking() == 0) {
          throw explain(Problem.of(e), request);
        }
        return share
            .await(footprint.lacking())
            .thenCompose(
                granted ->
                    granted ? schedule(raw) : CompletableFuture.failedFuture(Problem.overloaded()));
      }
    }

    private CompletableFuture<Reply> submit(Inbound request) {
      Decoded decoded = source.decode(request, maxBody);
      Function<Receipt, Reply> success = source.success(request);
      request.footprint().requireNoLack();
      return pipeline.submit(source.rules(), decoded.events(), decoded.notes()).thenApply(success);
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
