package dev.lull.testing;

import dev.lull.rules.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A valid rule with random settings, and random events for it. Zero stands for "not set". */
public record RandomRule(
    boolean batch,
    int window,
    int maxWait,
    int maxCount,
    boolean onValue,
    boolean initial,
    String emit,
    boolean collect,
    boolean eventTime,
    boolean windowFromEvent,
    boolean everyMinute,
    boolean unique,
    boolean deletions,
    boolean takesDeletions) {

  public static RandomRule from(Random random) {
    boolean batch = random.nextInt(4) == 0;
    boolean onValue = !batch && random.nextBoolean();
    int window = random.nextInt(7);
    String emit = List.of("last", "last", "first", "both").get(random.nextInt(4));
    return new RandomRule(
        batch,
        window,
        batch || window == 0 || random.nextBoolean() ? 0 : window + random.nextInt(8),
        random.nextInt(3) == 0 ? 1 + random.nextInt(4) : 0,
        onValue,
        onValue && random.nextBoolean(),
        emit,
        !emit.equals("first") && random.nextInt(3) == 0,
        random.nextInt(3) == 0,
        false,
        false,
        false,
        false,
        false);
  }

  /** The same, perhaps with a schedule, a window from the event, unique_by, or deletions. */
  public RandomRule withMore(Random random) {
    boolean scheduled = batch && random.nextBoolean();
    return new RandomRule(
        batch,
        window,
        maxWait,
        maxCount,
        onValue,
        initial,
        emit,
        collect,
        eventTime,
        !scheduled && random.nextInt(3) == 0,
        scheduled,
        collect && random.nextBoolean(),
        random.nextBoolean(),
        eventTime || random.nextBoolean());
  }

  /** {@code extra} is added to the window and to max_wait, in seconds. */
  public String yaml(double extra) {
    String length =
        windowFromEvent ? "'#{data.w + " + extra + "}'" : String.valueOf(window + extra);
    return "key: entity_id, strategy: %s, emit: %s".formatted(batch ? "batch" : "debounce", emit)
        + (everyMinute ? ", schedule: '* * * * *', timezone: UTC" : ", window: " + length)
        + (unique ? ", unique_by: data.u" : "")
        + (!takesDeletions && deletions ? ", when: \"event_type != 'deleted'\"" : "")
        + (batch ? "" : ", max_wait: " + (maxWait == 0 ? "none" : maxWait + extra))
        + (maxCount == 0 ? "" : ", max_count: " + maxCount)
        + (onValue ? ", value: data.v" : "")
        + (initial ? ", initial: A" : "")
        + (collect ? ", aggregation: collect" : "")
        + (eventTime ? ", time: event" : "");
  }

  /** At whole seconds, and under event time sometimes out of order. */
  public List<Event> events(Random random, int count, int keys) {
    List<Event> events = new ArrayList<>();
    int time = everyMinute ? 40 : 10;
    for (int i = 0; i < count; i++) {
      time += random.nextInt(3) == 0 ? 0 : random.nextInt(6);
      int lateBy = eventTime && random.nextInt(4) == 0 ? random.nextInt(8) : 0;
      String key = "k" + random.nextInt(keys);
      String data =
          "{'v':'"
              + "ABC".charAt(random.nextInt(3))
              + "'"
              + (windowFromEvent ? ",'w':" + random.nextInt(7) : "")
              + (unique
                  ? ",'u':" + List.of("1", "1.0", "2", "3", "null").get(random.nextInt(5))
                  : "")
              + "}";
      Event event = Timeline.event("e" + i, key, time - lateBy, data);
      events.add(deletions && random.nextInt(5) == 0 ? Timeline.typed("deleted", event) : event);
    }
    return events;
  }
}
