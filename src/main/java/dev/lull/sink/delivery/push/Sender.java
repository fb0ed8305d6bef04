package dev.lull.sink.delivery.push;

import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.Transport;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.InvalidInputException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes attempts through a transport, and turns whatever happens into a result. */
final class Sender {

  private static final Logger log = LoggerFactory.getLogger(Sender.class);

  private final String sink;
  private final Transport transport;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));

  Sender(String sink, Transport transport) {
    this.sink = sink;
    this.transport = transport;
  }

  Result send(Shipment shipment) {
    Outgoing outgoing = shipment.outgoing();
    long start = System.nanoTime();
    Result.Kind kind = Result.Kind.ANSWERED;
    Attempt attempt;
    try {
      if (outgoing.events().isEmpty()) {
        return Result.unanswered(shipment, Result.Kind.UNSENT);
      }
      if (!outgoing.alone()
          && shipment.deliveries().get(0).listLimit() > 1
          && !transport.fits(outgoing.events())) {
        return Result.unanswered(shipment, Result.Kind.TOO_LONG);
      }
      attempt = transport.send(outgoing);
    } catch (InterruptedException e) {
      return Result.unanswered(shipment, Result.Kind.UNSENT);
    } catch (InvalidInputException e) {
      attempt =
          new Attempt(
              Verdict.HOPELESS,
              "it cannot be sent",
              null,
              String.valueOf(e.getMessage()),
              Duration.ZERO);
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      if (!outgoing.isCancelled() && logging.allows()) {
        log.error("An attempt to send to sink {} failed in the gateway itself", sink, e);
      }
      kind = Result.Kind.BROKEN;
      attempt =
          Attempt.of(
              Verdict.REFUSED, "Lull failed to send it (" + e.getClass().getSimpleName() + ")");
    }
    if (attempt.verdict() != Verdict.DELIVERED) {
      if (outgoing.isCancelled()) {
        return Result.unanswered(shipment, Result.Kind.UNSENT);
      }
      if (logging.allows()) {
        log.warn("A delivery to sink {} failed: {}", sink, attempt.reason());
      }
    }
    return new Result(shipment, kind, attempt, Duration.ofNanos(System.nanoTime() - start));
  }
}
