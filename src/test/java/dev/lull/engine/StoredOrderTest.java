package dev.lull.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.event.Event;
import dev.lull.testing.Timeline;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An entity's older event never follows a newer one that ends it, and a window's id names it alone.
 */
class StoredOrderTest {

  private static final String HOLD = "strategy: debounce, window: 1h";

  private final SteppedPipeline gateway = new SteppedPipeline();

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void aRemovalThatNoRuleTakesFirstReleasesTheUpdateThatAnotherNodeHolds() {
    gateway.startAll(rules("{match: '*_updated', " + HOLD + "}"));
    send("file_updated", 1);
    send("file_updated", 2);
    gateway.startAll(rules("{match: '*_updated', " + HOLD + "}"));
    send("file_removed", 3);

    assertThat(released()).containsExactly("file_updated 2 flush_on", "file_removed 3 null");
  }

  @Test
  void anUpdateAndItsRemovalInOneRequestStayInOrder() {
    gateway.startAll(rules("{match: '*_updated', " + HOLD + "}"));
    gateway.send(List.of(event("file_updated", 1), event("file_removed", 2)), false);

    assertThat(released()).containsExactly("file_updated 1 flush_on", "file_removed 2 null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{match: 'doc.*', strategy: debounce, window: 1s}",
        "{name: r, match: doc.updated, key: data, strategy: debounce, window: 1s}",
        "[{match: '*', when: 'data > 0', strategy: debounce, window: 1s}, {name: r, match: doc.updated, "
            + HOLD
            + "}]"
      })
  void anEditNeverLetsAnOlderEventFollowANewerOne(String edited) {
    gateway.startAll(rules("{name: r, match: doc.updated, " + HOLD + "}"));
    send("doc.updated", 1);
    gateway.at(10).startAll(rules(edited));
    send("doc.updated", 2);
    gateway.finish();

    assertThat(released()).containsExactly("doc.updated 1 edit", "doc.updated 2 quiet");
  }

  @Test
  void anEditAlsoCoversAWindowThatLaterHasToWait() {
    gateway.startAll(
        rules(
            "{match: doc.updated, strategy: batch, window: 20, not_during: 00:00-07:00, timezone: UTC}"));
    send("doc.updated", 1);
    gateway.at(10).startAll(rules("{match: other, " + HOLD + "}"));
    gateway.promoteUntil(Timeline.at(200)).at(200);
    send("doc.updated", 2);

    assertThat(released()).containsExactly("doc.updated 1 edit", "doc.updated 2 null");
  }

  @Test
  void anEditOfAnotherRuleLeavesAWindowOpen() {
    String kept = "{match: 'doc.*', " + HOLD + "}";
    gateway.startAll(rules(kept));
    send("doc.updated", 1);
    gateway.at(10).startAll(rules("[{match: other, " + HOLD + "}, " + kept + "]"));
    send("doc.viewed", 2);

    assertThat(gateway.openWindows()).hasSize(2);
  }

  @Test
  void theIdOfAClosedWindowDoesNotNameItsKeysNextOne() {
    List<UUID> listed = gateway.start("strategy: debounce, window: 5").play("0:A").openWindows();
    gateway.play("10:B");

    assertThat(gateway.pipeline.windows().cancel(listed)).isZero();
    assertThat(Timeline.describe(gateway.finish())).isEqualTo("10:A@0 15:B@10");
  }

  private static List<Rule> rules(String yaml) {
    return Timeline.read(yaml, 1 << 20);
  }

  private static Event event(String type, int revision) {
    return Timeline.typed(type, Timeline.event("e" + revision, "f", 0, String.valueOf(revision)));
  }

  private void send(String type, int revision) {
    gateway.send(List.of(event(type, revision)), false);
  }

  private List<String> released() {
    return gateway.released().stream()
        .map(out -> out.event().type() + " " + out.event().data() + " " + out.closedBy())
        .toList();
  }
}
