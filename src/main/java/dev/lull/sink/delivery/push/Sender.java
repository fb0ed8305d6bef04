package dev.lull.sink.delivery.push;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.Outgoing;
import dev.lull.sink.delivery.Transport;
import dev.lull.sink.delivery.queue.Delivery;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.InvalidInputException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes an attempt: it waits for memory, loads the events, and calls the transport. Whatever
 * happens becomes a result.
 */
final class Sender {

  private static final Logger log = LoggerFactory.getLogger(Sender.class);

  private final String sink;
  private final Transport transport;
  private final Payloads payloads;
  private final MemoryBudget budget;
  private final String memoryOwner;
  private final Throttle logging = new Throttle(Duration.ofSeconds(30));

  Sender(String sink, Transport transport, Payloads payloads, MemoryBudget budget) {
    this.sink = sink;
    this.transport = transport;
    this.payloads = payloads;
    this.budget = budget;
    this.memoryOwner = "sink " + sink;
  }

  Result send(Shipment shipment) {
    List<Delivery> deliveries = shipment.deliveries();
    if (deliveries.isEmpty()) {
      return Result.withoutAttempt(shipment, Result.Kind.NOT_SENT);
    }
    long size = deliveries.stream().mapToLong(delivery -> delivery.event().size()).sum();
    shipment.onCancel(Thread.currentThread()::interrupt);
    try (MemoryReservation unused =
        budget.awaitReservation(memoryOwner, MemoryBudget.cost(size, deliveries.size()))) {
      return send(shipment, payloads.load(deliveries));
    } catch (InterruptedException e) {
      return Result.withoutAttempt(shipment, Result.Kind.NOT_SENT);
    } catch (RuntimeException | VirtualMachineError e) {
      return couldNotStart(shipment, e);
    } finally {
      // The thread goes on to other attempts, which a late cancellation must not interrupt.
      shipment.onCancel(() -> {});
      Thread.interrupted();
    }
  }

  Result couldNotStart(Shipment shipment, Throwable cause) {
    if (logging.allows()) {
      log.warn(
          "Sink {} could not start an attempt, and will try again: {}", sink, cause.toString());
    }
    return Result.withoutAttempt(shipment, Result.Kind.NOT_SENT);
  }

  private Result send(Shipment shipment, List<Envelope> events) throws InterruptedException {
    Outgoing outgoing = new Outgoing(events, shipment.isAlone());
    Thread thread = Thread.currentThread();
    shipment.onCancel(
        () -> {
          outgoing.cancel();
          thread.interrupt();
        });
    long start = System.nanoTime();
    Result.Kind kind = Result.Kind.ANSWERED;
    Attempt attempt;
    try {
      if (outgoing.isCancelled()) {
        return Result.withoutAttempt(shipment, Result.Kind.NOT_SENT);
      } else if (events.size() < shipment.deliveries().size()) {
        attempt = Attempt.of(Verdict.HOPELESS, EventReader.UNREADABLE);
      } else if (!outgoing.alone() && !transport.fits(events)) {
        return Result.withoutAttempt(shipment, Result.Kind.TOO_LONG);
      } else {
        attempt = transport.send(outgoing);
      }
    } catch (InvalidInputException e) {
      attempt =
          Attempt.of(Verdict.HOPELESS, "it cannot be sent")
              .withAnswer(String.valueOf(e.getMessage()));
    } catch (RuntimeException | VirtualMachineError e) {
      if (!outgoing.isCancelled() && logging.allows()) {
        log.error("An attempt to send to sink {} failed in the gateway itself", sink, e);
      }
      kind = Result.Kind.THREW;
      attempt =
          Attempt.of(
              Verdict.REFUSED, "Lull failed to send it (" + e.getClass().getSimpleName() + ")");
    }
    if (attempt.verdict() != Verdict.DELIVERED) {
      if (outgoing.isCancelled()) {
        return Result.withoutAttempt(shipment, Result.Kind.NOT_SENT);
      }
      if (logging.allows()) {
        log.warn("A delivery to sink {} failed: {}", sink, attempt.reason());
      }
    }
    return new Result(shipment, kind, attempt, Duration.ofNanos(System.nanoTime() - start));
  }
}
