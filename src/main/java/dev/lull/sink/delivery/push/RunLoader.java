package dev.lull.sink.delivery.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.EventReader;
import dev.lull.sink.delivery.queue.DeliveryQueue;
import dev.lull.sink.delivery.queue.QueueClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes runs of the rows that a round has found, by giving each its event if there is room. */
final class RunLoader {

  private final PushSink sink;
  private final EventReader reader;
  private final OutboxMemory memory;
  private final List<DeliveryQueue.Dead> unreadable = new ArrayList<>();

  /** The size of the smallest run that was passed over for lack of room, or 0. */
  private long passedOver;

  RunLoader(PushSink sink, EventReader reader, OutboxMemory memory) {
    this.sink = sink;
    this.reader = reader;
    this.memory = memory;
  }

  /** For when all is to be found again. */
  void forget() {
    unreadable.clear();
    passedOver = 0;
  }

  /** The first events of lanes that it could not read, and has not told of before. */
  List<DeliveryQueue.Dead> takeUnreadable() {
    List<DeliveryQueue.Dead> taken = List.copyOf(unreadable);
    unreadable.clear();
    return taken;
  }

  boolean hasUnreadable() {
    return !unreadable.isEmpty();
  }

  boolean hasPassedOver() {
    return passedOver > 0;
  }

  /** Queues for the room that a run lacked, and returns whether that has come. */
  boolean hasRoomAgain() {
    return hasPassedOver() && memory.queueFor(passedOver);
  }

  /** If the rows were {@code cut}, the last run may have more. */
  List<LanePrefix> load(List<List<DueReader.Owed>> found, boolean cut, long inHand) {
    // Only the last run can be more than the read had reserved, but by any amount.
    long needed = inHand + found.stream().mapToLong(RunLoader::size).sum();
    int fitting = found.size();
    long last = fitting == 0 ? 0 : size(found.get(fitting - 1));
    if (last > 0 && !memory.reserveFound(needed, last)) {
      fitting--;
      passedOver = hasPassedOver() ? Math.min(passedOver, last) : last;
    }
    Map<Long, Envelope> events =
        reader.byIds(
            found.stream()
                .limit(fitting)
                .flatMap(List::stream)
                .map(DueReader.Owed::event)
                .toList());
    List<LanePrefix> runs = new ArrayList<>(fitting);
    for (int at = 0; at < fitting; at++) {
      List<DueReader.Owed> rows = found.get(at);
      if (events.containsKey(rows.get(0).event())) {
        runs.add(run(rows, events, cut && at == found.size() - 1));
      } else {
        unreadable.add(DeliveryQueue.Dead.unreadable(rows.get(0).event()));
      }
    }
    return runs;
  }

  private LanePrefix run(List<DueReader.Owed> rows, Map<Long, Envelope> events, boolean cut) {
    DueReader.Owed head = rows.get(0);
    int origin =
        head.requeuedAt() == null
            ? requireNonNull(events.get(head.event())).sourceId()
            : QueueClass.REPLAYS;
    LanePrefix run =
        new LanePrefix(
            new LanePrefix.Head(
                head.event(),
                head.key(),
                head.flow(),
                origin,
                requireNonNull(head.dueAt()),
                head.failingSince()));
    for (DueReader.Owed row : rows) {
      Envelope event = events.get(row.event());
      if (event == null) {
        return run;
      }
      run.add(
          new Delivery(
              event,
              row.attempts(),
              row.listLimit(),
              requireNonNullElse(row.requeuedAt(), event.createdAt())));
    }
    int depth = sink.supersedes() ? sink.depth() : Math.min(sink.depth(), head.listLimit());
    run.setWhole(!cut && (head.lane() == null || rows.size() < depth));
    return run;
  }

  private static long size(List<DueReader.Owed> rows) {
    return rows.stream().mapToLong(DueReader.Owed::size).sum();
  }
}
