package dev.lull.delivery;

import static java.util.Objects.requireNonNull;

import dev.lull.concurrent.Throttle;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Picks what a pushing sink sends next: due events, a batch of them, or a probe. */
public final class DueSelector {

  public static final int MAX_BATCH = 1000;

  /** Covers all that can have been sent ahead, which would otherwise be read again. */
  private static final int SHORT_LIST = 2 * Lookahead.MAX_EVENTS;

  private final Backlog backlog;
  private final Optional<Batching> batching;
  private final SinkHealth health;
  private final Transport transport;
  private final InFlight attempts;

  /** Now and then it starts over, in case the database's clock was set back. */
  private final Throttle rescans = new Throttle(Duration.ofSeconds(1));

  /** All that was due up to here has been handed out, so a read need not pass over it again. */
  private DueReader.Position position = DueReader.Position.START;

  private Instant nextRetry = Instant.MIN;
  private boolean lookAgain;

  DueSelector(Backlog backlog, Transport transport, SinkHealth health, InFlight attempts) {
    this.backlog = backlog;
    this.batching = transport.batching();
    this.health = health;
    this.transport = transport;
    this.attempts = attempts;
  }

  /** For when something that was picked has not been sent after all. */
  void startOver() {
    position = DueReader.Position.START;
    nextRetry = Instant.MIN;
  }

  void retryAt(Instant time) {
    nextRetry = Times.earlier(nextRetry, time);
  }

  List<Batch> pick(DeliveryQueue ledger) {
    lookAgain = false;
    if (rescans.allows()) {
      startOver();
    }
    if (!nextRetry.isAfter(ledger.now)) {
      nextRetry = DueReader.nextRetry(ledger);
    }
    if (attempts.isIdle() && health.untilProbe().isZero()) {
      startOver();
      return backlog.unexpired(ledger, DueReader.probe(ledger, health.probe())).stream()
          .map(Batch::probe)
          .toList();
    }
    if (health.isDown()) {
      return List.of();
    }
    if (batching.isEmpty()) {
      return due(ledger, attempts.room()).stream().map(Batch::of).toList();
    }
    // A batch is made of all that waits once the last one is done, and may leave some of it.
    position = DueReader.Position.START;
    return attempts.isIdle() ? batch(ledger, due(ledger, MAX_BATCH), batching.get()) : List.of();
  }

  /** How long until there may be more to pick. Results of attempts do not wait for that. */
  Duration idle(Instant now) {
    if (lookAgain) {
      return Duration.ZERO;
    }
    Duration longest = attempts.isIdle() ? health.untilProbe() : SinkWorker.Duty.NOTHING_TO_DO;
    return Duration.between(now, Times.earlier(Times.later(nextRetry, now), now.plus(longest)));
  }

  private List<Delivery> due(DeliveryQueue ledger, int room) {
    if (room == 0) {
      return List.of();
    }
    Set<Long> beingSent = attempts.beingSent();
    boolean excludeInSql =
        position.equals(DueReader.Position.START) || beingSent.size() <= SHORT_LIST;
    List<Delivery> due = DueReader.due(ledger, position, excludeInSql ? beingSent : Set.of(), room);
    List<Delivery> unsent =
        due.stream().filter(delivery -> !beingSent.contains(delivery.id())).toList();
    List<Delivery> ready = backlog.unexpired(ledger, unsent);
    lookAgain = ready.size() < due.size();
    if (ready.size() < unsent.size()) {
      // Expiry has woken successors, which may come before the last that was read.
      position = DueReader.Position.START;
    } else if (due.isEmpty()) {
      position = new DueReader.Position(ledger.now, Long.MAX_VALUE);
    } else {
      Delivery last = due.get(due.size() - 1);
      position = new DueReader.Position(requireNonNull(last.dueAt()), last.id());
    }
    return ready;
  }

  /** An event that has failed goes alone, so that a bad one cannot sink batch after batch. */
  private List<Batch> batch(DeliveryQueue ledger, List<Delivery> heads, Batching batches) {
    List<Delivery> untried = heads.stream().filter(head -> head.attempts() == 0).toList();
    List<Delivery> waiting = new ArrayList<>(untried);
    waiting.addAll(backlog.unexpired(ledger, DueReader.behind(ledger, untried, MAX_BATCH)));
    waiting.sort(Comparator.comparingLong(Delivery::id));
    int size = waiting.size() < batches.threshold() ? 0 : Math.min(waiting.size(), batches.size());
    for (; size > 0; size /= 2) {
      Batch batch = new Batch(waiting.subList(0, size), true, false);
      if (transport.fits(batch.envelopes())) {
        return Stream.concat(
                heads.stream().filter(head -> head.attempts() > 0).map(Batch::of), Stream.of(batch))
            .toList();
      }
    }
    return heads.stream().map(Batch::of).toList();
  }
}
