package dev.lull.testing;

import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchReader;
import dev.lull.support.config.ConfigFile;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A worked case for one key of a watch, with times in seconds. The watch matches {@code e}, and
 * releases as {@code fired}.
 *
 * @param in TIME:TYPE for each event, and then @TIME if it occurred at another time. Its data is
 *     its TIME
 * @param out TIME:TYPE(DATA)xCOUNT for each release, up to {@link #END}
 */
public record WatchTimeline(String name, String watch, String in, String out) {

  public static final Instant END = Timeline.at(1000);

  private static final String SILENCE = "strategy: silence, window: 10";
  private static final String TIMEOUT = "strategy: timeout, window: 10";
  private static final String THRESHOLD = "strategy: threshold, window: 10, count: 3";
  private static final String ENDS = ", cancel_on: end, resolve_as: ok";

  public static List<WatchTimeline> workedCases() {
    return List.of(
        of("silence fires a window after the last event", SILENCE, "0:e 5:e", "15:fired(5)x2"),
        of(
            "an event just before the deadline puts it off",
            SILENCE + ENDS,
            "0:e 9.999:e",
            "19.999:fired(9.999)x2"),
        of(
            "an event at the deadline is too late",
            SILENCE + ENDS,
            "0:e 10:e",
            "10:fired(0)x1 10:ok(10)x2 20:fired(10)x2"),
        of(
            "an event just after the deadline resolves",
            SILENCE + ENDS,
            "0:e 10.001:e",
            "10:fired(0)x1 10.001:ok(10.001)x2 20.001:fired(10.001)x2"),
        of(
            "a cancel just before the deadline releases nothing",
            SILENCE + ENDS,
            "0:e 9.999:end",
            ""),
        of(
            "a cancel at the deadline resolves",
            SILENCE + ENDS,
            "0:e 10:end",
            "10:fired(0)x1 10:ok(10)x1"),
        of(
            "a cancel starts nothing, and the next event starts anew",
            SILENCE + ENDS,
            "0:end 1:e 2:end 3:e",
            "13:fired(3)x1"),
        of(
            "cancel_when needs no when",
            SILENCE + ", when: data < 5, cancel_when: data > 5",
            "0:e 6:e",
            ""),
        of("when leaves events out", SILENCE + ", when: data < 5", "0:e 6:e", "10:fired(0)x1"),
        of(
            "repeat goes on until the key is resolved",
            SILENCE + ENDS + ", repeat: 5",
            "0:e 22:end",
            "10:fired(0)x1 15:fired(0)x1 20:fired(0)x1 22:ok(22)x1"),
        of(
            "forget_after ends repeats, and wins a tie",
            SILENCE + ENDS + ", repeat: 5, forget_after: 20",
            "0:e 30:end",
            "10:fired(0)x1 15:fired(0)x1"),
        of(
            "forget_after never keeps a key from firing",
            SILENCE + ENDS + ", forget_after: 1",
            "0:e 30:end",
            "10:fired(0)x1"),
        of(
            "a window comes from the event",
            "strategy: silence, window: '#{data}'",
            "3:e",
            "6:fired(3)x1"),
        of(
            "under a schedule the window is the grace",
            SILENCE + ", schedule: '* * * * *', timezone: UTC",
            "5:e 69.999:e 120:e",
            "190:fired(120)x3"),
        of("later events do not move a timeout", TIMEOUT, "0:e 9.999:e", "10:fired(9.999)x2"),
        of(
            "a plain timeout is forgotten as it fires",
            TIMEOUT,
            "0:e 10:e",
            "10:fired(0)x1 20:fired(10)x1"),
        of(
            "only a cancel resolves a timeout",
            TIMEOUT + ENDS,
            "0:e 11:e 30:end 31:e",
            "10:fired(0)x1 30:ok(30)x2 41:fired(31)x1"),
        of(
            "a threshold fires with the event that makes the count",
            THRESHOLD + ENDS,
            "0:e 5:e 9.999:e",
            "9.999:fired(9.999)x3 10:ok(9.999)x3"),
        of("an event a whole window old has left the span", THRESHOLD, "0:e 5:e 10:e", ""),
        of(
            "the span slides",
            THRESHOLD + ENDS,
            "0:e 5:e 10.001:e 12:e",
            "12:fired(12)x3 15:ok(12)x3"),
        of(
            "a threshold is quiet until it is resolved",
            THRESHOLD + ENDS,
            "0:e 1:e 2:e 3:e 9:e 12.5:e",
            "2:fired(2)x3 12:ok(9)x5 12.5:fired(12.5)x3 13:ok(12.5)x3"),
        of("a cancel clears the count", THRESHOLD + ENDS, "0:e 1:e 2:end 3:e", ""),
        of(
            "catching up raises no alarm in event time",
            THRESHOLD + ", time: event",
            "100:e@0 101:e@20 102:e@40",
            ""),
        of(
            "in event time a burst counts however it arrives",
            THRESHOLD + ENDS + ", time: event",
            "100:e@0 150:e@4 200:e@2",
            "200:fired(200)x3 206:ok(200)x3"),
        of(
            "in event time a much older event does not count",
            THRESHOLD + ", time: event",
            "100:e@50 101:e@51 102:e@41",
            ""));
  }

  /** Reads the inside of a watch's braces. */
  public static Watch read(String watch) {
    String yaml = "{name: w, match: e, release_as: fired, " + watch + "}";
    return WatchReader.read("s", new ConfigFile("watch", yaml, Map.of()).root().list(), Set.of())
        .get(0);
  }

  /** An event with its time of arrival. */
  public record Arrived(Instant at, Event event) {}

  public static List<Arrived> events(String in) {
    List<Arrived> events = new ArrayList<>();
    for (String word : in.split(" ", -1)) {
      String[] parts = word.split("[:@]", -1);
      double occurred = Double.parseDouble(parts[parts.length == 3 ? 2 : 0]);
      Event event = Timeline.event("e" + events.size(), "k", occurred, parts[0]);
      events.add(
          new Arrived(Timeline.at(Double.parseDouble(parts[0])), Timeline.typed(parts[1], event)));
    }
    return events;
  }

  /** Describes the events that the watch released, and leaves out those that it watched. */
  public static String describe(List<Event> released) {
    return released.stream()
        .filter(event -> !event.meta().at("count").isNull())
        .map(
            event ->
                "%s:%s(%s)x%s"
                    .formatted(
                        BigDecimal.valueOf(
                                Duration.between(Timeline.ZERO, event.occurredAt()).toMillis(), 3)
                            .stripTrailingZeros()
                            .toPlainString(),
                        event.type(),
                        event.data(),
                        event.meta().at("count")))
        .collect(Collectors.joining(" "));
  }

  private static WatchTimeline of(String name, String watch, String in, String out) {
    return new WatchTimeline(name, watch, in, out);
  }

  @Override
  public String toString() {
    return name;
  }
}
