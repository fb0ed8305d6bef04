package dev.lull.rules.coalesce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.support.json.Json;
import dev.lull.testing.RandomRule;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares the rules with a model that keeps every event and works all out afresh each second. */
@Tag("slow")
class ModelTest {

  @Test
  void randomTimelinesGiveWhatTheNaiveModelGives() {
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      RandomRule rule = RandomRule.from(random).withWaiting(random);
      List<Event> events = rule.events(random, 25, 1);

      assertThat(Timeline.describe(Timeline.simulate(Timeline.rules(rule.yaml(0)), events)))
          .as("seed %d, %s", seed, rule)
          .isEqualTo(new Model(rule).run(events));
    }
  }

  private record Seen(
      long time,
      long clock,
      String value,
      long quiet,
      String unique,
      boolean late,
      boolean changed) {}

  private static final class Model {
    private final RandomRule rule;
    private final List<Seen> window = new ArrayList<>();
    private final StringJoiner out = new StringJoiner(" ");
    private String value;
    private String valueBefore;
    private final List<Long> releases = new ArrayList<>();
    private long clock;
    private boolean waiting;
    private boolean dueByQuiet;

    Model(RandomRule rule) {
      this.rule = rule;
      this.value = rule.initial() ? "A" : null;
    }

    String run(List<Event> events) {
      for (Event event : events) {
        long time = Duration.between(Timeline.ZERO, event.occurredAt()).toSeconds();
        tickUntil(time);
        if (event.type().equals("stop")) {
          cancel();
          pass(event);
        } else if (!event.type().equals("deleted")) {
          take(time, event.data(), false);
        } else if (rule.takesDeletions()) {
          take(time, event.data(), time >= clock);
        } else {
          passDeletion(event);
        }
        closeIfDue();
      }
      tickUntil(clock + 200);
      return out.toString();
    }

    private void tickUntil(long time) {
      while (clock < time) {
        clock++;
        closeIfDue();
      }
    }

    private void passDeletion(Event event) {
      if (!window.isEmpty()) {
        close(true);
      }
      value = null;
      pass(event);
    }

    private void cancel() {
      if (!window.isEmpty() && !rule.emit().equals("first")) {
        value = rule.emit().equals("last") ? valueBefore : null;
      }
      close(false);
    }

    private void pass(Event event) {
      out.add(clock + ":" + event.data().at("v").asText() + "@" + clock);
    }

    private void take(long time, Json data, boolean deletion) {
      if (deletion && rule.emit().equals("first")) {
        window.clear();
      }
      String next = data.at("v").asText();
      long quiet = rule.windowFromEvent() ? data.at("w").asLong() : rule.window();
      String unique = data.at("u").asText().replace(".0", "");
      boolean late = time < clock;
      Seen seen =
          new Seen(
              time,
              clock,
              next,
              rule.everyMinute() ? 60 - clock % 60 : quiet,
              unique,
              late,
              !late && (deletion || !rule.onValue() || !next.equals(value)));
      if (window.isEmpty() && !seen.changed && !(late && rule.collect())) {
        return;
      }
      if (late && !rule.collect() && closing().isEmpty()) {
        return;
      }
      valueBefore = window.isEmpty() ? value : valueBefore;
      value = late ? value : deletion ? null : next;
      window.add(seen);
      if (window.size() == 1 && !rule.emit().equals("last")) {
        release(window);
      }
      if (deletion || window.size() == rule.maxCount()) {
        close(true);
      }
    }

    private void closeIfDue() {
      if (window.isEmpty()) {
        return;
      }
      long opened = window.get(0).clock;
      Seen lastChange =
          window.stream()
              .filter(seen -> seen.changed && !rule.batch())
              .reduce((first, second) -> second)
              .orElse(window.get(0));
      if (!waiting) {
        dueByQuiet = clock - lastChange.clock >= lastChange.quiet;
        waiting = dueByQuiet || (rule.maxWait() > 0 && clock - opened >= rule.maxWait());
      }
      boolean reverted =
          dueByQuiet
              && rule.onValue()
              && !rule.collect()
              && rule.emit().equals("last")
              && Objects.equals(value, valueBefore);
      if (waiting && (reverted || mayRelease())) {
        close(!reverted);
      }
    }

    private boolean mayRelease() {
      int limit = rule.extras().limit();
      return !(rule.extras().quietHours() && clock >= 60 && clock < 120)
          && (limit == 0 || releases.stream().filter(at -> clock - at < 20).count() < limit);
    }

    /** The events that closing the window would stand for. */
    private List<Seen> closing() {
      return window.stream().skip(rule.emit().equals("first_and_rest") ? 1 : 0).toList();
    }

    private void close(boolean worthReleasing) {
      if (worthReleasing && !rule.emit().equals("first") && !closing().isEmpty()) {
        release(closing());
      }
      window.clear();
      waiting = false;
    }

    private void release(List<Seen> window) {
      releases.add(clock);
      Seen held =
          window.stream()
              .filter(seen -> !seen.late)
              .reduce((first, second) -> second)
              .orElse(window.get(0));
      Map<Object, String> collected = new LinkedHashMap<>();
      window.stream()
          .sorted(Comparator.comparingLong(Seen::time))
          .forEach(
              seen ->
                  collected.put(seen.unique.isEmpty() ? new Object() : seen.unique, seen.value));
      String values = rule.collect() ? String.join("+", collected.values()) : held.value;
      out.add(
          clock
              + ":"
              + values
              + "@"
              + held.time
              + (window.size() > 1 ? "x" + window.size() : "")
              + (rule.extras().summarize()
                  ? "=" + window.stream().filter(seen -> seen.value.equals("A")).count()
                  : ""));
    }
  }
}
