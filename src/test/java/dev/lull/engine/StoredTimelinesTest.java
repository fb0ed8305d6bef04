package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.history.History;
import dev.lull.engine.history.HistoryItem;
import dev.lull.engine.ingest.Receipt;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.testing.RandomRule;
import dev.lull.testing.Timeline;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the rules give through PostgreSQL is what they give as a pure function. */
@Tag("slow")
class StoredTimelinesTest {

  private static final SteppedPipeline gateway = new SteppedPipeline();

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"processing", "event"})
  void historyGivesAWaitingEventTheTimeOfItsArrivalAfterOutages(String time) {
    gateway.reset("strategy: debounce, window: 1000, time: " + time);
    gateway.jumpTo(Timeline.at(100)).play("110:A").at(120).jumpTo(Timeline.at(200));
    gateway.at(210).jumpTo(Timeline.at(300));

    assertThat(new History(gateway.database).ofEntity("s", "k", 10))
        .extracting(item -> item.at().truncatedTo(ChronoUnit.SECONDS))
        .containsExactly(Timeline.at(110));
  }

  @ParameterizedTest
  @MethodSource("dev.lull.testing.Timeline#workedCases")
  void workedCase(Timeline timeline) {
    gateway.reset(timeline.rule());
    boolean eventTime = timeline.rule().contains("time: event");

    for (Event event : Timeline.events(timeline.in())) {
      // A history in event time is posted all at once, and so released at other times.
      Instant arrival = eventTime ? Timeline.at(100) : event.occurredAt();
      gateway.promoteUntil(arrival).at(arrival).send(List.of(event), false);
    }

    UnaryOperator<String> comparable = out -> eventTime ? out.replaceAll("[\\d.]+:", "") : out;
    assertThat(comparable.apply(Timeline.describe(gateway.finish())))
        .isEqualTo(comparable.apply(timeline.out()));
  }

  @Test
  void outputDependsNeitherOnRequestsNorOnThePromoterNorOnRestarts() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      RandomRule rule = RandomRule.from(random).withMore(random);
      // Half a second more keeps deadlines off arrivals, which a transaction spreads by
      // microseconds.
      String yaml = rule.yaml(0.5);
      List<Event> events = rule.events(random, 30, 3);

      gateway.reset(yaml);
      sendInRandomBatches(events, rule.eventTime(), yaml, random);

      assertThat(byKey(gateway.finish()))
          .as("seed %d, %s", seed, rule)
          .isEqualTo(byKey(Timeline.simulate(Timeline.rules(yaml), events)));
      assertThat(gateway.number("SELECT count(*) FROM pending_parts")).isZero();
      if (seed % 4 == 0) {
        checkFates(events, seed);
      }
    }
  }

  /** Each event ends with one fate, and is said to be released exactly if the log has it. */
  private static void checkFates(List<Event> events, int seed) {
    List<Envelope> log = gateway.released();
    for (Event event : events) {
      List<HistoryItem> story = new History(gateway.database).ofEvent(null, event.id());
      List<Long> own =
          log.stream()
              .filter(out -> out.event().id().matches(event.id() + "(:first|:last)?"))
              .map(Envelope::id)
              .toList();

      if (own.isEmpty()) {
        assertThat(story)
            .as("seed %d, %s", seed, event)
            .singleElement()
            .satisfies(
                item -> {
                  assertThat(item.fate()).isIn("folded", "reverted", "repeat", "late", "cancelled");
                  assertThat(
                          log.stream()
                              .filter(
                                  out ->
                                      Objects.equals(out.id(), item.event())
                                          && out.event().entityId().equals(event.entityId())))
                      .hasSize(item.fate().equals("folded") ? 1 : 0);
                });
      } else {
        assertThat(story)
            .as("seed %d, %s", seed, event)
            .filteredOn(item -> item.fate().equals("released"))
            .extracting(HistoryItem::event)
            .isEqualTo(own);
      }
    }
  }

  private static void sendInRandomBatches(
      List<Event> events, boolean eventTime, String yaml, Random random) {
    for (int next = 0; next < events.size(); ) {
      Instant time = eventTime ? Timeline.at(1000) : events.get(next).occurredAt();
      if (random.nextBoolean()) {
        gateway.promoteUntil(time);
      }
      gateway.at(time.plusNanos(next * 10_000L));
      if (random.nextInt(10) == 0) {
        gateway.start(yaml);
      }
      List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
      int end = next + 1;
      while (end < events.size()
          && (eventTime || events.get(end).occurredAt().equals(time))
          && random.nextInt(4) > 0) {
        end++;
      }
      while (next < end) {
        int count = 1 + random.nextInt(end - next);
        receipts.add(gateway.submit(events.subList(next, next + count), true));
        next += count;
      }
      gateway.step();
      assertThat(receipts).allMatch(CompletableFuture::isDone);
    }
  }

  private static Map<String, List<String>> byKey(List<Envelope> released) {
    return released.stream()
        .map(Envelope::event)
        .collect(
            Collectors.groupingBy(
                Event::entityId,
                Collectors.mapping(
                    event -> event.id() + event.data() + event.meta().at("coalesced_count"),
                    Collectors.toList())));
  }
}
