package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.kafka.TopicLimits;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes an event from the partition that read it, by way of the one that owns its id, to the one
 * that owns its key. A step that stays within a partition writes no record.
 */
final class Dispatch {

  /** More than a row or a message holds beside its event and the texts that repeat its names. */
  private static final int OVERHEAD_BYTES = 8 << 10;

  /** The most bytes that a character of a name can take, escaped. */
  private static final int BYTES_A_CHARACTER = 8;

  private final int self;
  private final Map<String, SourceRules> sources = new HashMap<>();
  private final Partitioning partitioning;
  private final TopicLimits stateLimits;
  private final Sequencer sequencer;
  private final SeenIdStore ids;
  private final PartitionWindows windows;
  private final MovedWindows moved;
  private final Outputs outputs;
  private final Tally tally;

  Dispatch(
      int self,
      List<SourceRules> rules,
      Layout layout,
      Sequencer sequencer,
      SeenIdStore ids,
      PartitionWindows windows,
      MovedWindows moved,
      Outputs outputs,
      Tally tally) {
    this.self = self;
    rules.forEach(source -> sources.put(source.name(), source));
    this.partitioning = new Partitioning(layout.partitions());
    this.stateLimits = layout.stateLimits();
    this.sequencer = sequencer;
    this.ids = ids;
    this.windows = windows;
    this.moved = moved;
    this.outputs = outputs;
    this.tally = tally;
  }

  /**
   * Call it before the first event. If an edit places a source's events otherwise, a message goes
   * round all partitions to close the windows that have moved. It then has a second stop in each,
   * whose number holds back what this partition reads meanwhile.
   */
  void announceEdits(Instant now) {
    for (SourceRules source : List.copyOf(sources.values())) {
      if (moved.notePlacement(source)) {
        List<RepartitionMessage.Stop> stops = new ArrayList<>();
        for (int step = 0; step < 2 * partitioning.count(); step++) {
          int partition = (self + step) % partitioning.count();
          boolean last = step >= partitioning.count();
          stops.add(new RepartitionMessage.Stop(partition, sequencer.next(partition), last));
        }
        forward(
            RepartitionMessage.ofEdit(source.name(), self, stops, RuleReader.store(source.rules())),
            now);
      }
    }
  }

  /** For an event that this partition has read. */
  void send(SourceRules source, Incoming incoming, Instant now) {
    Route route = Route.of(incoming, source.rules(), tally::note).at(now);
    Event event = route instanceof Route.Drop ? null : route.event();
    String group =
        route instanceof Arrival arrival ? Partitioning.groupOf(arrival) : route.event().entityId();
    UUID id = source.dedupeWindow().isZero() ? null : incoming.dedupeId();
    if (event != null && !fitsInState(event, group)) {
      String reason =
          route instanceof Route.Reject reject
              ? reject.reason()
              : "the event is too large for topic %s, whose max.message.bytes is %d"
                  .formatted(stateLimits.topic(), stateLimits.maxBytes());
      reject(source.name(), route.ruleName(), reason, event, now);
      return;
    }
    List<RepartitionMessage.Stop> stops = new ArrayList<>(2);
    int hash = group == null ? 0 : KeyId.hash(group);
    String rejection = null;
    if (route instanceof Route.Reject reject) {
      rejection = Text.brief(reject.reason(), Rejections.LONGEST_REASON);
    } else if (event != null) {
      int home = group == null ? self % partitioning.count() : partitioning.ofHash(hash);
      int ofEntity =
          source.mayCloseOthers(event) ? partitioning.of(requireNonNull(event.entityId())) : home;
      if (ofEntity != home) {
        stops.add(new RepartitionMessage.Stop(ofEntity, sequencer.next(ofEntity), false));
      } else if (id == null && home == self && sequencer.awaitsNothingFromItself()) {
        take(source, route, hash, now);
        return;
      }
      stops.add(new RepartitionMessage.Stop(home, sequencer.next(home), true));
    }
    RepartitionMessage message =
        new RepartitionMessage(
            source.name(),
            self,
            stops,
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
      pass(partitioning.of(id), message, now);
    }
  }

  /** For a message to this partition. */
  void receive(RepartitionMessage message, Instant now) {
    if (message.dedupeId() != null) {
      admit(message, now);
    } else if (message.stops().get(0).number() == RepartitionMessage.Stop.AGAIN) {
      arrive(message, now);
    } else {
      sequencer.take(message, message.stops().get(0).number(), next -> arrive(next, now));
    }
  }

  /** A rejected event leaves its id free for a corrected one. */
  private void admit(RepartitionMessage message, Instant now) {
    UUID id = message.dedupeId();
    Duration window = rulesOf(message).dedupeWindow();
    boolean duplicate = id != null && ids.has(id, window, now);
    if (duplicate) {
      tally.counts().received(message.source(), message.rule(), Outcome.DUPLICATE);
    } else if (message.rejection() != null) {
      Event event = requireNonNull(message.event());
      reject(message.source(), message.rule(), message.rejection(), event, now);
    } else {
      if (id != null) {
        ids.add(id, window, now);
      }
      if (message.event() == null) {
        tally.counts().received(message.source(), "", Outcome.DROPPED);
      }
    }
    forward(message.checked(duplicate), now);
  }

  /**
   * Stops that close windows come one after another, so that nothing overtakes what they release.
   */
  private void forward(RepartitionMessage message, Instant now) {
    for (RepartitionMessage.Stop stop : message.stops()) {
      if (!stop.takes()) {
        pass(stop.partition(), message, now);
        return;
      }
      pass(stop.partition(), message.to(List.of(stop)), now);
    }
  }

  private void pass(int partition, RepartitionMessage message, Instant now) {
    if (partition == self) {
      receive(message, now);
    } else {
      outputs.pass(partition, message);
    }
  }

  private void arrive(RepartitionMessage message, Instant now) {
    List<RepartitionMessage.Stop> stops = new ArrayList<>(message.stops());
    boolean takes = stops.remove(0).takes();
    SourceRules source = rulesOf(message);
    if (message.event() != null) {
      Incoming incoming = new Incoming(message.event(), null).ranked(message.rank());
      arrive(source, incoming, message.group(), takes, now);
    } else if (message.editedRules() != null
        && !takes
        && !moved.closeSome(source, message.editedRules(), message.origin(), now)) {
      // By way of the topic, so that a commit comes between.
      stops.add(0, new RepartitionMessage.Stop(self, RepartitionMessage.Stop.AGAIN, false));
      outputs.pass(self, message.to(stops));
      return;
    }
    forward(message.to(stops), now);
  }

  /** An event travels without its rule, so the rules that judge it are those that run here. */
  private void arrive(
      SourceRules source, Incoming incoming, int group, boolean takes, Instant now) {
    Route route = Route.of(incoming, source.rules(), note -> {}).at(now);
    if (!takes) {
      windows.closeOlder(source, route, group, now);
      return;
    }
    take(source, route, group, now);
    // Other rules have sent it here, where its entity's next event will not look for it.
    if (route instanceof Arrival arrival
        && partitioning.of(Partitioning.groupOf(arrival)) != self) {
      windows.closeForEdit(KeyId.of(arrival), now);
    }
  }

  private void take(SourceRules source, Route route, int group, Instant now) {
    if (route instanceof Route.Reject reject) {
      reject(source.name(), route.ruleName(), reject.reason(), route.event(), now);
    } else {
      Outcome outcome = windows.take(source, route, group, now);
      tally.counts().received(source.name(), route.ruleName(), outcome);
    }
  }

  private void reject(String source, String rule, String reason, Event event, Instant now) {
    outputs.reject(source, rule, null, reason, event, now);
    tally.counts().received(source, rule, Outcome.REJECTED);
  }

  /** An event whose source has left the file while it was under way passes. */
  private SourceRules rulesOf(RepartitionMessage message) {
    return sources.computeIfAbsent(
        message.source(), gone -> new SourceRules(gone, Duration.ZERO, List.of()));
  }

  private boolean fitsInState(Event event, @Nullable String group) {
    long names = (long) event.size() - event.data().length() - event.meta().length();
    long others =
        OVERHEAD_BYTES + BYTES_A_CHARACTER * (2 * names + (group == null ? 0 : group.length()));
    return others + 3L * event.size() <= stateLimits.room()
        || others + event.data().byteLength() + event.meta().byteLength() <= stateLimits.room();
  }
}
