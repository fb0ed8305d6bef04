package dev.lull.stream;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Arrival;
import dev.lull.coalesce.Outcome;
import dev.lull.coalesce.Route;
import dev.lull.coalesce.SourceRules;
import dev.lull.event.Event;
import dev.lull.event.Incoming;
import dev.lull.kafka.TopicLimits;
import dev.lull.text.Text;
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
  private final SeenIds ids;
  private final PartitionWindows windows;
  private final Outputs outputs;
  private final Tally tally;

  Dispatch(
      int self,
      List<SourceRules> rules,
      Layout layout,
      Sequencer sequencer,
      SeenIds ids,
      PartitionWindows windows,
      Outputs outputs,
      Tally tally) {
    this.self = self;
    rules.forEach(source -> sources.put(source.name(), source));
    this.partitioning = new Partitioning(layout.partitions());
    this.stateLimits = layout.stateLimits();
    this.sequencer = sequencer;
    this.ids = ids;
    this.windows = windows;
    this.outputs = outputs;
    this.tally = tally;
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
    List<Message.Stop> stops = new ArrayList<>(2);
    String rejection = null;
    if (route instanceof Route.Reject reject) {
      rejection = Text.brief(reject.reason(), Rejections.LONGEST_REASON);
    } else if (event != null) {
      int home = group == null ? self % partitioning.count() : partitioning.of(group);
      int ofEntity =
          source.mayCloseOthers(event) ? partitioning.of(requireNonNull(event.entityId())) : home;
      if (ofEntity != home) {
        stops.add(new Message.Stop(ofEntity, sequencer.next(ofEntity), false));
      } else if (id == null && home == self && sequencer.awaitsNothingFrom(self)) {
        take(source, route, now);
        return;
      }
      stops.add(new Message.Stop(home, sequencer.next(home), true));
    }
    Message message =
        new Message(
            source.name(), self, stops, id, route.ruleName(), rejection, event, incoming.rank());
    if (id == null) {
      admit(message, now);
    } else {
      pass(partitioning.of(id), message, now);
    }
  }

  /** For a message to this partition. */
  void receive(Message message, Instant now) {
    if (message.dedupeId() != null) {
      admit(message, now);
    } else {
      sequencer.take(message, message.stops().get(0).number(), next -> arrive(next, now));
    }
  }

  /** A rejected event leaves its id free for a corrected one. */
  private void admit(Message message, Instant now) {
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
    for (Message.Stop stop : message.stops()) {
      pass(stop.partition(), message.checked(stop, duplicate), now);
    }
  }

  private void pass(int partition, Message message, Instant now) {
    if (partition == self) {
      receive(message, now);
    } else {
      outputs.pass(partition, message);
    }
  }

  /** A message holds no rule, so the rules that judge it are those that run here and now. */
  private void arrive(Message message, Instant now) {
    if (message.event() == null) {
      return;
    }
    SourceRules source = rulesOf(message);
    Incoming incoming = new Incoming(message.event(), null).ranked(message.rank());
    Route route = Route.of(incoming, source.rules(), note -> {}).at(now);
    if (message.stops().get(0).takes()) {
      take(source, route, now);
    } else {
      windows.closeOlder(source, route, now);
    }
  }

  private void take(SourceRules source, Route route, Instant now) {
    if (route instanceof Route.Reject reject) {
      reject(source.name(), route.ruleName(), reject.reason(), route.event(), now);
    } else {
      Outcome outcome = windows.take(source, route, now);
      tally.counts().received(source.name(), route.ruleName(), outcome);
    }
  }

  private void reject(String source, String rule, String reason, Event event, Instant now) {
    outputs.reject(source, rule, null, reason, event, now);
    tally.counts().received(source, rule, Outcome.REJECTED);
  }

  /** An event whose source has left the file while it was under way passes. */
  private SourceRules rulesOf(Message message) {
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
