package dev.lull.stream.partition;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.watch.Signal;
import dev.lull.stream.metrics.PartitionCounts;
import dev.lull.stream.state.KeyId;
import dev.lull.stream.state.SeenIdStore;
import dev.lull.stream.topics.Layout;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Moves an event from the partition that read it to the one that owns its id, which drops
 * duplicates, and on to the one that owns its key. A hop within one partition writes no record.
 */
final class PartitionRouter {

  private final int self;
  private final Map<String, SourceRules> sources = new HashMap<>();
  private final Partitioning partitioning;
  private final TopicLimits stateLimits;
  private final Sequencer sequencer;
  private final SeenIdStore ids;
  private final PartitionWindows windows;
  private final PartitionWatches watches;
  private final MovedWindows moved;
  private final Outputs outputs;
  private final PartitionCounts counts;

  PartitionRouter(
      int self,
      List<SourceRules> rules,
      Layout layout,
      Sequencer sequencer,
      SeenIdStore ids,
      PartitionWindows windows,
      PartitionWatches watches,
      MovedWindows moved,
      Outputs outputs,
      PartitionCounts counts) {
    this.self = self;
    rules.forEach(source -> sources.put(source.name(), source));
    this.partitioning = new Partitioning(layout.partitions());
    this.stateLimits = layout.stateLimits();
    this.sequencer = sequencer;
    this.ids = ids;
    this.windows = windows;
    this.watches = watches;
    this.moved = moved;
    this.outputs = outputs;
    this.counts = counts;
  }

  /**
   * Must be called before the first event. If an edit has changed which partitions a source's
   * events go to, a message visits every partition to close the windows that have moved. It then
   * visits each again. The sequence number of that second visit holds back the events that this
   * partition reads meanwhile.
   */
  void announceEdits(Instant now) {
    for (SourceRules source : List.copyOf(sources.values())) {
      if (moved.notePlacement(source)) {
        List<RepartitionMessage.Hop> hops = new ArrayList<>();
        for (int step = 0; step < 2 * partitioning.count(); step++) {
          int partition = (self + step) % partitioning.count();
          boolean last = step >= partitioning.count();
          hops.add(new RepartitionMessage.Hop(partition, sequencer.next(partition), last));
        }
        forward(
            RepartitionMessage.ofEdit(source.name(), self, hops, RuleReader.store(source.rules())),
            now);
      }
    }
  }

  /** Starts an event that this partition has read on its way. */
  void send(SourceRules source, Incoming incoming, Instant now) {
    Route route = Route.of(incoming, source.rules(), counts::note).at(now);
    Event event = route instanceof Route.Drop ? null : route.event();
    String group =
        route instanceof Arrival arrival ? KeyId.groupOf(arrival) : route.event().entityId();
    UUID id = source.dedupeWindow().isZero() ? null : incoming.dedupeId();
    List<Signal> signals = source.signals(incoming, counts::note);
    if (event != null && !StateSize.fits(stateLimits, route, group, signals)) {
      String reason =
          route instanceof Route.Reject reject
              ? reject.reason()
              : "the event is too large for topic %s, whose max.message.bytes is %d"
                  .formatted(stateLimits.topic(), stateLimits.maxBytes());
      reject(source.name(), route.ruleName(), reason, event, now);
      return;
    }
    List<RepartitionMessage.Hop> hops = new ArrayList<>(2);
    int hash = group == null ? 0 : KeyId.hash(group);
    String rejection = null;
    int home = group == null ? self % partitioning.count() : partitioning.ofHash(hash);
    for (int partition : partitionsOnTheWay(source, route, signals)) {
      // A rejected event has no final hop, but the watches still see it.
      if (partition != home || route instanceof Route.Reject) {
        hops.add(new RepartitionMessage.Hop(partition, sequencer.next(partition), false));
      }
    }
    if (route instanceof Route.Reject reject) {
      rejection = Text.brief(reject.reason(), Rejections.LONGEST_REASON);
    } else if (event != null) {
      if (hops.isEmpty() && id == null && home == self && sequencer.awaitsNothingFromItself()) {
        watches.accept(signals, now);
        take(source, route, hash, now);
        return;
      }
      hops.add(new RepartitionMessage.Hop(home, sequencer.next(home), true));
    }
    RepartitionMessage message =
        new RepartitionMessage(
            source.name(),
            self,
            hops,
            id,
            route.ruleName(),
            rejection,
            event,
            incoming.rank(),
            hash,
            null);
    if (id == null) {
      admit(message, now);
    } else {
      sendTo(partitioning.of(id), message, now);
    }
  }

  /** The partitions that have watched keys of an event, or windows that it may close or cancel. */
  private Set<Integer> partitionsOnTheWay(SourceRules source, Route route, List<Signal> signals) {
    Event event = route.event();
    Set<Integer> partitions = new LinkedHashSet<>();
    signals.forEach(signal -> partitions.add(partitioning.ofHash(KeyId.of(signal.key()).group())));
    route
        .cancels()
        .forEach(key -> partitions.add(partitioning.ofHash(KeyId.of(key, event).group())));
    if (isAccepted(route) && source.mayCloseOthers(event)) {
      partitions.add(partitioning.of(requireNonNull(event.entityId())));
    }
    return partitions;
  }

  private static boolean isAccepted(Route route) {
    return route instanceof Arrival || route instanceof Route.Pass;
  }

  /** Handles a message that has reached this partition. */
  void receive(RepartitionMessage message, Instant now) {
    if (message.dedupeId() != null) {
      admit(message, now);
    } else if (message.hops().get(0).number() == RepartitionMessage.Hop.AGAIN) {
      arrive(message, now);
    } else {
      sequencer.receive(message, message.hops().get(0).number(), next -> arrive(next, now));
    }
  }

  /** Drops a duplicate, and forwards the rest. A rejected event leaves its id free for reuse. */
  private void admit(RepartitionMessage message, Instant now) {
    UUID id = message.dedupeId();
    Duration window = rulesOf(message).dedupeWindow();
    boolean duplicate = id != null && ids.has(id, window, now);
    if (duplicate) {
      counts.current().received(message.source(), message.rule(), Outcome.DUPLICATE);
    } else if (message.rejection() != null) {
      Event event = requireNonNull(message.event());
      reject(message.source(), message.rule(), message.rejection(), event, now);
    } else {
      if (id != null) {
        ids.add(id, window, now);
      }
      if (message.event() == null) {
        counts.current().received(message.source(), "", Outcome.DROPPED);
      }
    }
    forward(message.checked(duplicate), now);
  }

  /**
   * Sends a message to its next hop. Hops that close windows are visited one at a time, so that
   * nothing overtakes what they release.
   */
  private void forward(RepartitionMessage message, Instant now) {
    for (RepartitionMessage.Hop hop : message.hops()) {
      if (!hop.isFinal()) {
        sendTo(hop.partition(), message, now);
        return;
      }
      sendTo(hop.partition(), message.to(List.of(hop)), now);
    }
  }

  private void sendTo(int partition, RepartitionMessage message, Instant now) {
    if (partition == self) {
      receive(message, now);
    } else {
      outputs.send(partition, message);
    }
  }

  private void arrive(RepartitionMessage message, Instant now) {
    List<RepartitionMessage.Hop> hops = new ArrayList<>(message.hops());
    boolean isFinal = hops.remove(0).isFinal();
    SourceRules source = rulesOf(message);
    if (message.event() != null) {
      Incoming incoming = new Incoming(message.event(), null).ranked(message.rank());
      arrive(source, incoming, message.group(), isFinal, now);
    } else if (message.editedRules() != null
        && !isFinal
        && !moved.closeSome(source, message.editedRules(), message.origin(), now)) {
      // There is more to close. Going through the topic lets a commit happen before the next batch.
      hops.add(0, new RepartitionMessage.Hop(self, RepartitionMessage.Hop.AGAIN, false));
      outputs.send(self, message.to(hops));
      return;
    }
    forward(message.to(hops), now);
  }

  /** A message does not carry its rule, so the event is routed again by the rules that run here. */
  private void arrive(
      SourceRules source, Incoming incoming, int group, boolean isFinal, Instant now) {
    Route route = Route.of(incoming, source.rules(), note -> {}).at(now);
    watches.accept(source.signals(incoming, note -> {}), now);
    if (!isFinal) {
      if (isAccepted(route)) {
        windows.closeOlder(source, route, group, now);
      }
      return;
    }
    take(source, route, group, now);
    // If the sender ran other rules, the window is now in the wrong partition. The entity's next
    // event would not find it, so it closes at once.
    if (route instanceof Arrival arrival && partitioning.of(KeyId.groupOf(arrival)) != self) {
      windows.closeForEdit(KeyId.of(arrival), now);
    }
  }

  private void take(SourceRules source, Route route, int group, Instant now) {
    if (route instanceof Route.Reject reject) {
      reject(source.name(), route.ruleName(), reject.reason(), route.event(), now);
    } else {
      Outcome outcome = windows.take(source, route, group, now);
      counts.current().received(source.name(), route.ruleName(), outcome);
    }
  }

  private void reject(String source, String rule, String reason, Event event, Instant now) {
    outputs.reject(source, rule, null, reason, event, now);
    counts.current().received(source, rule, Outcome.REJECTED);
  }

  /** A source that was removed while its event was in flight has no rules, so the event passes. */
  private SourceRules rulesOf(RepartitionMessage message) {
    return sources.computeIfAbsent(
        message.source(), gone -> new SourceRules(gone, Duration.ZERO, List.of()));
  }
}
