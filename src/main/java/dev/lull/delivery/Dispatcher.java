package dev.lull.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.lull.cluster.Node;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** A pushing sink's part in each round: records what its attempts came to, and starts the next. */
final class Dispatcher implements SinkWorker.Duty {

  /** While events can be sent ahead, rounds are this far apart, and each records several. */
  private static final Duration RESPITE = Duration.ofMillis(50);

  private final Lookahead lookahead;
  private final RetryPolicy retries;
  private final SinkHealth health;
  private final InFlight attempts;
  private final DueSelector picker;

  /** Kept until a round commits. Recording a result twice does no harm. */
  private final List<InFlight.Result> unrecorded = new ArrayList<>();

  private final boolean sendsSingly;

  /** What the last round picked, to go out once it has committed. */
  private List<Batch> picked = List.of();

  private long epoch = SinkWorker.NO_LEASE;
  private Duration idle = NOTHING_TO_DO;
  private long roundDueAt;

  Dispatcher(Backlog backlog, Transport transport, RetryPolicy retries, Node node, Runnable wake) {
    this.lookahead = backlog.lookahead();
    this.sendsSingly = transport.batching().isEmpty();
    this.retries = retries;
    this.health = new SinkHealth(backlog.sink().name(), retries, System::nanoTime);
    this.attempts = new InFlight(backlog.sink().name(), transport, health, node, wake);
    this.picker = new DueSelector(backlog, transport, health, attempts);
  }

  @Override
  public Duration sendAhead(boolean news) {
    boolean caughtUp = maySendAhead() && (!news || lookahead.read(epoch, this::send));
    return Duration.ofNanos(caughtUp ? Math.max(0, roundDueAt - System.nanoTime()) : 0);
  }

  @Override
  public void settle(DeliveryQueue ledger, long epoch) {
    // What was sent ahead is still unqueued if a node with a newer filter has to do that.
    unrecorded.addAll(attempts.takeResults(ledger.cursor()));
    List<Long> delivered = new ArrayList<>();
    List<DeliveryQueue.Retry> failed = new ArrayList<>();
    List<DeliveryQueue.Dead> dead = new ArrayList<>();
    for (InFlight.Result result : unrecorded) {
      Attempt attempt = result.attempt();
      if (result.epoch() != epoch || attempt.verdict() == Attempt.Verdict.STALE) {
        picker.startOver();
        continue;
      }
      for (Delivery delivery : result.parcel().deliveries()) {
        int made = delivery.attempts() + 1;
        if (attempt.verdict() == Attempt.Verdict.DELIVERED) {
          delivered.add(delivery.id());
        } else if (attempt.verdict() == Attempt.Verdict.HOPELESS) {
          dead.add(new DeliveryQueue.Dead(delivery.id(), made, attempt.error()));
        } else {
          Attempt failure = attempt;
          Instant failingSince = requireNonNullElse(delivery.failingSince(), ledger.now);
          // A batch may have failed for another's fault, so each of its events gets a try alone.
          if (!result.parcel().batch() && retries.givesUp(made, failingSince, ledger.now)) {
            dead.add(new DeliveryQueue.Dead(delivery.id(), made, failure.error()));
          } else {
            failed.add(retry(delivery, failure, failingSince, ledger.now));
          }
        }
      }
    }
    ledger.delivered(delivered);
    ledger.reschedule(failed);
    ledger.bury(dead);
    failed.forEach(retry -> picker.retryAt(retry.dueAt()));
    if (health.takeRecovery()) {
      ledger.hurryRetries();
    }
  }

  @Override
  public Set<Long> beingSent() {
    return attempts.beingSent();
  }

  @Override
  public void dispatch(DeliveryQueue ledger, long epoch) {
    if (ledger.paused || attempts.isStopped()) {
      standBy();
      return;
    }
    this.epoch = epoch;
    picked = picker.pick(ledger);
    idle = picker.idle(ledger.now);
  }

  @Override
  public void leaseLost() {
    // The sink's new holder sends these again.
    attempts.takeResults(Long.MAX_VALUE);
    standBy();
  }

  @Override
  public Duration committed() {
    unrecorded.clear();
    attempts.send(picked, epoch);
    picked = List.of();
    lookahead.startOver();
    // No respite while attempts are under way: their lanes wait for the results.
    roundDueAt =
        System.nanoTime() + (attempts.isIdle() ? Times.shorter(idle, RESPITE).toNanos() : 0);
    return idle;
  }

  @Override
  public void failed() {
    standBy();
  }

  @Override
  public void stop() {
    attempts.stop();
  }

  private void standBy() {
    picker.startOver();
    idle = NOTHING_TO_DO;
    picked = List.of();
    epoch = SinkWorker.NO_LEASE;
  }

  private boolean maySendAhead() {
    return sendsSingly
        && epoch != SinkWorker.NO_LEASE
        && attempts.hasFew()
        && !attempts.isStopped()
        && !health.isDown();
  }

  private void send(Delivery delivery) {
    attempts.send(List.of(Batch.of(delivery)), epoch);
  }

  private DeliveryQueue.Retry retry(
      Delivery delivery, Attempt failure, Instant failingSince, Instant now) {
    int made = delivery.attempts() + 1;
    Instant allowedAt = now.plus(failure.retryAfter());
    Instant dueAt =
        Times.later(
            allowedAt, now.plus(retries.gap(made, ThreadLocalRandom.current().nextDouble())));
    return new DeliveryQueue.Retry(
        delivery.id(),
        made,
        failure.error(),
        dueAt,
        retries.interval() == null ? allowedAt : dueAt,
        failingSince);
  }
}
