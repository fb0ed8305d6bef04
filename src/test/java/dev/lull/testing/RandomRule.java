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
    boolean takesDeletions,
    Extras extras) {

  /** {@code limit} is the count in 20 seconds. The quiet hours are seconds 60 to 120. */
  public record Extras(boolean summarize, boolean cancels, int limit, boolean quietHours) {}

  public static RandomRule from(Random random) {
    boolean batch = random.nextInt(4) == 0;
    boolean onValue = !batch && random.nextBoolean();
    int window = random.nextInt(7);
    String emit = List.of("last", "last", "first", "both", "first_and_rest").get(random.nextInt(5));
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
        false,
        new Extras(false, false, 0, false));
  }

  /**
   * The same, perhaps with a schedule, a window from the event, unique_by, deletions, cancels or a
   * summary.
   */
  public RandomRule withMore(Random random) {
    return withMore(random, false);
  }

  /**
   * Also perhaps with a limit or quiet hours, whose results depend on when windows really close.
   */
  public RandomRule withWaiting(Random random) {
    return withMore(random, emit.equals("last") && !eventTime);
  }

  private RandomRule withMore(Random random, boolean waits) {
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
        eventTime || random.nextBoolean(),
        new Extras(
            !emit.equals("first") && random.nextBoolean(),
            !eventTime && random.nextInt(3) == 0,
            waits ? random.nextInt(3) : 0,
            waits && random.nextBoolean()));
  }

  /** {@code extra} is added to the window and to max_wait, in seconds. */
  public String yaml(double extra) {
    String length =
        windowFromEvent ? "'#{data.w + " + extra + "}'" : String.valueOf(window + extra);
    return "key: entity_id, strategy: %s, emit: %s".formatted(batch ? "batch" : "debounce", emit)
        + (extras.summarize ? ", summarize: {as: {count: \"data.v == 'A'\"}}" : "")
        + (extras.cancels ? ", cancel_on: stop" : "")
        + (extras.limit == 0 ? "" : ", limit: {count: " + extras.limit + ", per: 20}")
        + (extras.quietHours ? ", not_during: 00:01-00:02" : "")
        + (everyMinute || extras.quietHours ? ", timezone: UTC" : "")
        + (everyMinute ? ", schedule: '* * * * *'" : ", window: " + length)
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
    int time = everyMinute || extras.quietHours ? 40 : 10;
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
      String type =
          deletions && random.nextInt(5) == 0
              ? "deleted"
              : extras.cancels && random.nextInt(6) == 0 ? "stop" : "e";
      events.add(Timeline.typed(type, event));
    }
    return events;
  }
}
