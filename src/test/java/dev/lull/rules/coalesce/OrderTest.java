package dev.lull.rules.coalesce;

import static dev.lull.testing.Timeline.at;
import static dev.lull.testing.Timeline.typed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.support.text.Text;
import dev.lull.testing.RandomRule;
import dev.lull.testing.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An entity's older event never follows a newer one that ends it, or one under edited rules. */
class OrderTest {

  private static final String UPDATES = "{match: '*_updated', strategy: debounce, window: 30";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          } | 2:B@1x2 2:C@2
          , key: entity_id} | 2:B@1x2 2:C@2
          }, {match: '*', strategy: batch, window: 5} | 2:B@1x2 2:C@2
          }, {match: '*', strategy: batch, window: 5, flush_on: []} | 2:B@1x2 7:C@2
          , flush_on: []} | 2:C@2 31:B@1x2
          , aggregation: collect} | 2:A+B@1x2 2:C@2
          , key: ''} | 2:C@2 31:B@1x2
          , key: '', flush_on: file_removed} | 2:B@1x2 2:C@2
          """)
  void aRemovalFirstReleasesTheUpdateThatIsHeld(String rest, String out) {
    assertThat(run(UPDATES + rest, "0:A 1:B 2:C")).isEqualTo(out);
  }

  @ParameterizedTest
  @CsvSource({"processing", "event"})
  void aRemovalReleasesARevertedValueOnlyWhileItsWindowIsOpen(String time) {
    String rule = UPDATES + ", key: entity_id, value: data.v, initial: B, time: " + time + "}";

    assertThat(run(rule, "0:A 1:B 30:C")).isEqualTo("30:B@1x2 30:C@30");
    assertThat(run(rule, "0:A 1:B 31:C")).isEqualTo("31:C@31");
  }

  @Test
  void anEditClosesOnlyTheWindowsThatItLeftBehind() {
    String other = "{match: other, strategy: batch, window: 1h}";
    Gateway gateway = new Gateway("{match: e, strategy: debounce, window: 1h}, " + other);
    gateway.accept(Timeline.event("rev1", "k", 0, "{}"));
    gateway.accept(typed("other", Timeline.event("other", "k", 1, "{}")));

    gateway.edit("{match: 'e*', strategy: debounce, window: 1}, " + other, at(2));
    gateway.outage(Duration.ofSeconds(5));
    gateway.accept(Timeline.event("rev2", "k", 10, "{}"));
    gateway.expireUntil(Instant.MAX);

    assertThat(gateway.released)
        .extracting(out -> out.event.id() + " " + out.why)
        .containsExactly("rev1 edit", "rev2 quiet", "other window");
  }

  @Test
  void underRandomRulesAndEditsNothingOvertakesWhatItMustFollow() {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      Gateway gateway = new Gateway(randomRules(random));
      int time = 0;
      for (int i = 0; i < 40; i++) {
        time += 1 + random.nextInt(2);
        if (random.nextInt(12) == 0) {
          gateway.edit(randomRules(random), at(time - 0.5));
        }
        String type = List.of("a", "a", "b", "x.deleted").get(random.nextInt(4));
        gateway.accept(
            typed(
                type,
                Timeline.event(
                    "e" + i, "k" + random.nextInt(2), time, "{'v':" + random.nextInt(3) + "}")));
      }
      gateway.expireUntil(Instant.MAX);

      List<Event> out = gateway.released.stream().map(Released::event).toList();
      for (int i = 0; i < out.size(); i++) {
        Event first = out.get(i);
        assertThat(out.subList(i, out.size()))
            .as("seed %d, after %s", seed, first)
            .noneMatch(
                later ->
                    later.entityId().equals(first.entityId())
                        && later.occurredAt().isBefore(first.occurredAt())
                        && (first.type().equals("x.deleted") || first.type().equals(later.type())));
      }
    }
  }

  /** Up to three, none of which collects, since a digest does not wait for deletions. */
  private static String randomRules(Random random) {
    List<String> rules = new ArrayList<>();
    for (String match : List.of("a", "'*.deleted'", "'*'")) {
      RandomRule rule = RandomRule.from(random);
      String settings =
          rule.onValue() || random.nextBoolean()
              ? rule.yaml(0)
              : rule.yaml(0).replace("key: entity_id, ", "");
      if (!rule.collect() && random.nextInt(3) > 0) {
        rules.add(
            "{match: "
                + match
                + (random.nextBoolean() ? ", name: r" + rules.size() : "")
                + ", "
                + settings
                + "}");
      }
    }
    return String.join(", ", rules);
  }

  /** The last event is a removal, and the others are updates. */
  private static String run(String rules, String in) {
    List<Event> events = new ArrayList<>(Timeline.events(in));
    for (int i = 0; i < events.size(); i++) {
      events.set(i, typed(i + 1 < events.size() ? "file_updated" : "file_removed", events.get(i)));
    }
    return Timeline.describe(Timeline.simulate(Timeline.read("[" + rules + "]", 1 << 20), events));
  }

  private record Released(Event event, String why) {}

  /** The rules over a plain map, where they can be edited, as in a simulation they cannot. */
  private static final class Gateway implements WindowStore {
    final List<Released> released = new ArrayList<>();
    private final Map<WindowKey, KeyState> states = new HashMap<>();
    private final Windows windows = new Windows(this);
    private SourceRules rules;

    Gateway(String yaml) {
      edit(yaml, null);
    }

    void edit(String yaml, Instant when) {
      rules =
          new SourceRules("s", Duration.ZERO, Timeline.read("[" + yaml + "]", 1 << 20))
              .edited(when);
    }

    void outage(Duration length) {
      states.replaceAll((key, state) -> state.with(state.window().pausedFor(length)));
    }

    void accept(Event event) {
      expireUntil(event.occurredAt());
      Route route = Route.of(new Incoming(event, null), rules.rules(), note -> {});
      if (windows.accept(rules, route, event.occurredAt()) == Outcome.PASSED) {
        released.add(new Released(event, "passed"));
      }
    }

    void expireUntil(Instant now) {
      open().stream()
          .filter(key -> !state(key).window().flushAt().isAfter(now))
          .sorted(Comparator.comparing(key -> state(key).window().flushAt()))
          .toList()
          .forEach(key -> windows.expire(key, state(key).window().flushAt()));
    }

    @Override
    public KeyState state(WindowKey key) {
      return states.getOrDefault(key, KeyState.NEW);
    }

    @Override
    public void put(WindowKey key, KeyState state) {
      states.put(key, state);
    }

    @Override
    public Collection<WindowKey> holding(String source, String entityId) {
      return open().stream().filter(key -> held(key).entityId().equals(entityId)).toList();
    }

    @Override
    public Event held(WindowKey key) {
      return state(key).window().contents().held();
    }

    @Override
    public void crossed(WindowKey key, Edge edge) {
      if (edge.releases()) {
        released.add(new Released(edge.event(), Text.word(edge.closedBy())));
      }
    }

    private List<WindowKey> open() {
      return states.keySet().stream().filter(key -> state(key).window() != null).toList();
    }
  }
}
