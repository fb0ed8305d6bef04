package dev.lull.stream.partition;

import dev.lull.rules.event.Event;
import dev.lull.stream.state.StateDecoder;
import dev.lull.stream.state.StateEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event on its way between partitions: first to the owner of its id, if it has one, and then
 * along its hops. An edit of the rules travels in the same way, so that it keeps its place among
 * the events.
 *
 * @param origin the partition that read it
 * @param dedupeId null once it has been checked for being a duplicate
 * @param rule the rule that took it where it was read, for the metrics of a duplicate
 * @param rejection why it is rejected unless it is a duplicate, in which case it has no final hop
 * @param event null if it was dropped or is a duplicate. A duplicate's message still travels, since
 *     its hops wait for its sequence numbers
 * @param group the hash of the group that the origin's rules gave the event
 * @param editedRules the stored form of the new rules, if the message announces an edit
 */
record RepartitionMessage(
    String source,
    int origin,
    List<Hop> hops,
    @Nullable UUID dedupeId,
    String rule,
    @Nullable String rejection,
    @Nullable Event event,
    int rank,
    int group,
    @Nullable String editedRules) {

  /**
   * @param number its sequence number among the origin's messages to that partition
   * @param isFinal whether the event is folded or released there. At other hops it only closes
   *     windows and is watched
   */
  record Hop(int partition, long number, boolean isFinal) {

    /** The number of a message that a partition sends to itself, to go on with a long job. */
    static final long AGAIN = -1;
  }

  static RepartitionMessage ofEdit(String source, int origin, List<Hop> hops, String rules) {
    return new RepartitionMessage(source, origin, hops, null, "", null, null, 0, 0, rules);
  }

  /** The message to forward once the id has been checked. */
  RepartitionMessage checked(boolean duplicate) {
    return new RepartitionMessage(
        source, origin, hops, null, "", null, duplicate ? null : event, rank, group, null);
  }

  RepartitionMessage to(List<Hop> others) {
    return new RepartitionMessage(
        source, origin, others, dedupeId, rule, rejection, event, rank, group, editedRules);
  }

  /** About how many bytes of the heap it takes. */
  long weight() {
    return 500 + (event == null ? 0 : 2L * event.size());
  }

  byte[] toBytes() {
    StateEncoder out = new StateEncoder(128 + (event == null ? 0 : event.size()));
    out.text(source).number(origin).number(hops.size());
    hops.forEach(hop -> out.number(hop.partition).number(hop.number).flag(hop.isFinal));
    out.uuid(dedupeId).text(rule).text(rejection).flag(event != null);
    (event == null ? out : out.event(event)).number(rank).number(Integer.toUnsignedLong(group));
    return out.text(editedRules).toBytes();
  }

  static RepartitionMessage from(byte[] bytes) {
    StateDecoder in = new StateDecoder(bytes);
    String source = in.text();
    int origin = in.smallNumber();
    List<Hop> hops = new ArrayList<>(1);
    for (long left = in.number(); left > 0; left--) {
      hops.add(new Hop(in.smallNumber(), in.number(), in.flag()));
    }
    return new RepartitionMessage(
        source,
        origin,
        hops,
        in.uuidOrNull(),
        in.text(),
        in.textOrNull(),
        in.flag() ? in.event() : null,
        (int) in.number(),
        (int) in.number(),
        in.textOrNull());
  }
}
