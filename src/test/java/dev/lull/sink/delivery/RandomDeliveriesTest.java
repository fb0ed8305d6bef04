package dev.lull.sink.delivery;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.DeliveryTimeline.Call;
import dev.lull.sink.delivery.operator.Journeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the receiver and the operator do, the guarantees hold. */
class RandomDeliveriesTest {

  private static final List<Verdict> FAILURES =
      List.of(
          Verdict.REFUSED,
          Verdict.FAILED,
          Verdict.UNAVAILABLE,
          Verdict.SLOW_DOWN,
          Verdict.HOPELESS);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "concurrency: 3",
        "supersede: true",
        "batch: {size: 5, wait: 300ms}",
        "batch: {size: 4, by: entity, wait: 100ms}",
        "batch: {size: 6}, supersede: true, fits: 4, concurrency: 2"
      })
  void eventsGoInOrderAndEachEndsAsItsRecordSays(String kind) {
    for (int seed = 0; seed < Integer.getInteger("lull.seeds", 1); seed++) {
      run(kind + ", max_retries: 3", seed);
    }
  }

  private static void run(String settings, int seed) {
    Random random = new Random(seed);
    DeliveryTimeline timeline = new DeliveryTimeline();
    DeliveryTimeline.Gateway gateway = timeline.start(settings);
    Set<String> accepted = new HashSet<>();
    Map<String, Duration> busyUntil = new HashMap<>();
    List<String> faults = new ArrayList<>();
    timeline.answer(
        call -> {
          Answer answer =
              (random.nextInt(4) > 0 ? Answer.OK : Answer.of(FAILURES.get(random.nextInt(5))))
                  .after(ofMillis(random.nextInt(300)));
          for (String entity :
              call.events().stream().map(DeliveryTimeline::entity).collect(Collectors.toSet())) {
            if (busyUntil.getOrDefault(entity, Duration.ZERO).compareTo(call.at()) > 0) {
              faults.add(call + " went beside another call of " + entity);
            }
            busyUntil.put(entity, call.at().plus(answer.takes()));
          }
          if (answer.attempt().verdict() == Verdict.DELIVERED) {
            accepted.addAll(call.events());
          }
          return answer;
        });

    List<String> names = new ArrayList<>();
    for (int step = 0; step < 40; step++) {
      int before = names.size();
      random
          .ints(random.nextInt(6), 0, 6)
          .forEach(entity -> names.add("k" + entity + "-" + (1000 + names.size())));
      timeline
          .releaseFrom("s", "e", names.subList(before, names.size()).toArray(String[]::new))
          .runFor(ofMillis(random.nextInt(400)));
      switch (random.nextInt(12)) {
        case 0 -> {
          gateway.kill();
          busyUntil.clear();
          gateway = timeline.start(settings);
        }
        case 1 -> timeline.control().setPaused("out", true);
        case 2, 3, 4 -> timeline.control().setPaused("out", false);
        default -> {}
      }
    }
    timeline.control().setPaused("out", false);
    timeline.runFor(ofHours(1));

    Set<String> delivered = new HashSet<>();
    for (String name : names) {
      Journeys.Stage stage = timeline.standing(name).state();
      assertThat(stage)
          .as("%s, seed %d", name, seed)
          .isIn(Journeys.Stage.DELIVERED, Journeys.Stage.SUPERSEDED, Journeys.Stage.DEAD);
      if (stage == Journeys.Stage.DELIVERED) {
        delivered.add(name);
      } else if (stage == Journeys.Stage.SUPERSEDED) {
        assertThat(names).as("seed %d", seed).anyMatch(newer -> isLater(newer, name));
      }
    }
    List<Call> calls = timeline.calls();
    for (int i = 0; i < calls.size(); i++) {
      Call call = calls.get(i);
      // An event that was left behind is done with, and is never sent again.
      calls.subList(i + 1, calls.size()).stream()
          .flatMap(later -> later.events().stream())
          .filter(
              event ->
                  !call.events().contains(event)
                      && call.events().stream().anyMatch(sent -> isLater(sent, event)))
          .forEach(event -> faults.add(event + " came after " + call));
    }
    assertThat(faults).as("seed %d", seed).isEmpty();
    assertThat(accepted).as("seed %d", seed).containsAll(delivered);
    assertThat(delivered).hasSizeGreaterThan(10);
  }

  private static boolean isLater(String one, String other) {
    return DeliveryTimeline.entity(one).equals(DeliveryTimeline.entity(other))
        && one.compareTo(other) > 0;
  }
}
