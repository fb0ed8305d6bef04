package dev.lull.stream;

import dev.lull.rules.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An event on its way between partitions: to that of its id if it has one, and then to its stops.
 * An edit of the rules travels in the same way, so that it keeps its place among the events.
 *
 * @param origin the partition that read it
 * @param dedupeId null once it has been checked for being a duplicate
 * @param rule the rule that took it where it was read, for the metrics of a duplicate
 * @param rejection why it is rejected unless it is a duplicate, in which case it has no stops
 * @param event null for one that is dropped, and for a duplicate, whose stops still await numbers
 * @param group the hash of the group that the origin's rules placed it by
 * @param editedRules in their stored form, if it tells of an edit and has no event
 */
record RepartitionMessage(
    String source,
    int origin,
    List<Stop> stops,
    @Nullable UUID dedupeId,
    String rule,
    @Nullable String rejection,
    @Nullable Event event,
    int rank,
    int group,
    @Nullable String editedRules) {

  /**
   * @param number its place among the origin's messages to that partition
   * @param takes whether the event is folded or passed there, and does not only close windows
   */
  record Stop(int partition, long number, boolean takes) {

    /** The number of a message that has had its turn at a stop, and comes back to go on. */
    static final long AGAIN = -1;
  }

  static RepartitionMessage ofEdit(String source, int origin, List<Stop> stops, String rules) {
    return new RepartitionMessage(source, origin, stops, null, "", null, null, 0, 0, rules);
  }

  /** What goes on once the id has been checked. */
  RepartitionMessage checked(boolean duplicate) {
    return new RepartitionMessage(
        source, origin, stops, null, "", null, duplicate ? null : event, rank, group, null);
  }

  RepartitionMessage to(List<Stop> others) {
    return new RepartitionMessage(
        source, origin, others, dedupeId, rule, rejection, event, rank, group, editedRules);
  }

  /** About how many bytes of the heap it takes. */
  long weight() {
    return 500 + (event == null ? 0 : 2L * event.size());
  }

  byte[] toBytes() {
    StateEncoder out = new StateEncoder(128 + (event == null ? 0 : event.size()));
    out.text(source).number(origin).number(stops.size());
    stops.forEach(stop -> out.number(stop.partition).number(stop.number).flag(stop.takes));
    out.uuid(dedupeId).text(rule).text(rejection).flag(event != null);
    (event == null ? out : out.event(event)).number(rank).number(Integer.toUnsignedLong(group));
    return out.text(editedRules).toBytes();
  }

  static RepartitionMessage from(byte[] bytes) {
    StateDecoder in = new StateDecoder(bytes);
    String source = in.text();
    int origin = in.smallNumber();
    List<Stop> stops = new ArrayList<>(1);
    for (long left = in.number(); left > 0; left--) {
      stops.add(new Stop(in.smallNumber(), in.number(), in.flag()));
    }
    return new RepartitionMessage(
        source,
        origin,
        stops,
        in.uuidOrNull(),
        in.text(),
        in.textOrNull(),
        in.flag() ? in.event() : null,
        (int) in.number(),
        (int) in.number(),
        in.textOrNull());
  }
}
