package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.engine.cluster.Node;
import dev.lull.engine.watch.WatchedKeys;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Envelope;
import dev.lull.testing.Timeline;
import dev.lull.testing.WatchTimeline;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Watches through PostgreSQL, on a clock that the test sets. */
@Tag("slow")
class StoredWatchesTest {

  private static final String SILENCE =
      "strategy: silence, window: 10, cancel_on: end, resolve_as: ok";
  private static final SteppedPipeline gateway = new SteppedPipeline();

  @AfterAll
  static void stop() {
    gateway.close();
  }

  /** Two nodes take the events in turn, so that each one's cache is wrong. */
  @ParameterizedTest
  @MethodSource("dev.lull.testing.WatchTimeline#workedCases")
  void workedCase(WatchTimeline timeline) {
    start(timeline.watch());
    try (Pipeline other = gateway.join(List.of())) {
      List<Pipeline> nodes = List.of(gateway.pipeline, other);
      int sent = 0;
      for (WatchTimeline.Arrived arrived : WatchTimeline.events(timeline.in())) {
        gateway.promoteUntil(arrived.at()).at(arrived.at());
        other.heartbeat.runOnce();
        gateway.send(nodes.get(sent++ % 2), List.of(arrived.event()), true);
        gateway.send(nodes.get(sent % 2), List.of(arrived.event()), true);
      }
    }

    assertThat(finish()).isEqualTo(timeline.out());
    assertThat(counts().stream().mapToLong(count -> count.waiting() + count.fired()).sum())
        .isEqualTo(gateway.number("SELECT count(*) FROM watched_keys"));
  }

  @Test
  void aCancelReachesAKeyThatItsNodePredictsToBeNew() {
    start(SILENCE);
    for (int i = 0; i < 17; i++) {
      gateway.send(List.of(Timeline.typed("end", Timeline.event("e", "k" + i, 0, "1"))), false);
    }
    try (Pipeline other = gateway.join(List.of())) {
      gateway.send(other, List.of(Timeline.event("e", "k", 0, "1")), false);
    }

    play("1:end");
    assertThat(finish()).isEmpty();
  }

  @Test
  void anEventThatComesAfterAKeyWasReadAheadKeepsItFromFiring() {
    start(SILENCE);
    play("0:e");
    gateway.at(9.99).step();
    play("9.995:e");

    assertThat(finish()).isEqualTo("19.995:fired(9.995)x2");
  }

  @Test
  void threeOutagesStartTheWaitAfreshAndLaterOnesOnlyPauseIt() {
    start(SILENCE);
    play("0:e");
    for (int end = 100; end <= 400; end += 100) {
      gateway.at(end - 91).jumpTo(Timeline.at(end)).step();
    }

    assertThat(finish()).isEqualTo("401:fired(0)x1");
  }

  @Test
  void aClockThatIsSetBackDelaysNoKey() {
    start(SILENCE);
    play("500:e");
    gateway.at(504).jumpTo(Timeline.at(4)).step();

    assertThat(finish()).isEqualTo("10:fired(500)x1");
  }

  @Test
  void anExpectedKeyIsWatchedFromWhenItFirstStandsInTheFileAndNotAgainAtARestart() {
    start(SILENCE + ", expect: [k, typo]");
    gateway.at(5).watching(SILENCE + ", expect: [k, later]").start("");
    gateway.at(7).start("");

    assertThat(finish()).isEqualTo("10:fired(null)x0 15:fired(null)x0");
    assertThat(gateway.released())
        .extracting(out -> out.event().entityId())
        .containsExactly("k", "later");
  }

  @Test
  void editingAWatchKeepsItsKeysAndRemovingItDropsThem() {
    start(SILENCE);
    play("0:e");
    gateway.at(1).watching(SILENCE + ", repeat: 5").start("").promoteUntil(Timeline.at(16));

    gateway.watching().start("");

    assertThat(finish()).isEqualTo("10:fired(0)x1 15:fired(0)x1");
    assertThat(counts()).isEmpty();
  }

  @Test
  void keysOutlastTheNewPipelineThatANodeBuildsAfterAFailover() {
    start(SILENCE);
    play("0:e");
    Node node = new Node(() -> 0);
    gateway.execute("UPDATE sources SET rules_node = '" + node.id() + "'");

    new Pipeline(gateway.database, node, gateway.meters, Runnable::run).close();

    assertThat(finish()).isEqualTo("10:fired(0)x1");
  }

  @Test
  void removingASourceDropsItsKeys() {
    start(SILENCE);
    play("0:e");

    gateway.pipeline.configure(List.of(new SourceRules("other", Duration.ZERO, List.of())));
    gateway.start("");

    assertThat(finish()).isEmpty();
  }

  @Test
  void keysOutlastANodeThatLacksTheirSourceAndThenWaitAfresh() {
    start(SILENCE);
    play("0:e");

    gateway.at(1).startWithoutTheSource().at(50).step();
    assertThat(counts()).isEmpty();
    gateway.start("");

    assertThat(finish()).isEqualTo("60:fired(0)x1");
    assertThat(counts()).containsExactly(new WatchedKeys.Count("s", "w", 0, 1));
  }

  @Test
  void aSourceThatWasRemovedJustAfterACrashFiresNothing() {
    start(SILENCE);
    play("0:e");
    Pipeline crashed = gateway.pipeline;
    gateway.pipeline = gateway.joinWithoutTheSource();

    gateway.execute(
        "UPDATE nodes SET alive_until = seen_at WHERE id = (SELECT rules_node FROM sources WHERE name = 's')");
    gateway.at(20).step();

    crashed.close();
    assertThat(gateway.released()).extracting(Envelope::rule).doesNotContain("w");
    assertThat(counts()).isEmpty();
  }

  @Test
  void aSourceThatOneNodeRemovesKeepsItsKeysWhileAnotherHasIt() {
    start(SILENCE);
    play("0:e");
    gateway.execute("UPDATE nodes SET configuration = '{\"sources.s\": \"\"}'");

    try (Pipeline other = gateway.join(List.of())) {
      other.configure(List.of());
    }

    assertThat(finish()).isEqualTo("10:fired(0)x1");
  }

  @Test
  void keysAndWindowsThatFallDueTogetherAreReleasedOnceAndInOrder() {
    gateway.watching(SILENCE).reset("strategy: debounce, window: 5");
    String large = '"' + "x".repeat(2000) + '"';
    gateway.send(
        IntStream.range(0, 2100)
            .mapToObj(n -> Timeline.event("e", "k" + n, 0, n % 100 == 0 ? large : "1"))
            .toList(),
        false);

    List<Envelope> released = gateway.at(60).finish();

    assertThat(released).hasSize(4200);
    assertThat(released.subList(2100, 4200))
        .extracting(out -> out.closedBy() + out.event().entityId() + out.event().data().length())
        .isEqualTo(
            IntStream.range(0, 2100)
                .mapToObj(n -> "silencek" + n + (n % 100 == 0 ? 2002 : 1))
                .toList());
    assertThat(counts()).containsExactly(new WatchedKeys.Count("s", "w", 0, 2100));
  }

  private static void start(String watch) {
    gateway.watching(watch).reset("");
  }

  private static void play(String in) {
    WatchTimeline.events(in)
        .forEach(arrived -> gateway.at(arrived.at()).send(List.of(arrived.event()), false));
  }

  private static String finish() {
    gateway.promoteUntil(WatchTimeline.END);

    return WatchTimeline.describe(gateway.released().stream().map(Envelope::event).toList());
  }

  private static List<WatchedKeys.Count> counts() {
    return gateway.database.transaction(WatchedKeys::counts);
  }
}
