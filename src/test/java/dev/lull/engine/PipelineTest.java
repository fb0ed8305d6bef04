package dev.lull.engine;

import static dev.lull.testing.Timeline.ON_VALUE;
import static dev.lull.testing.Timeline.describe;
import static dev.lull.testing.Timeline.event;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.engine.ingest.Receipt;
import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.database.Tallies;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Timeline;
import dev.lull.testing.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PipelineTest {

  private static final String DEBOUNCE = "strategy: debounce, window: 5";

  private final SteppedPipeline gateway = new SteppedPipeline();

  @AfterEach
  void stop() {
    gateway.close();
  }

  @Test
  void anEventClosesAnOverdueWindowHoweverLateThePromoterIs() {
    assertThat(describe(gateway.start(DEBOUNCE).play("0:A 1:B 30:C").finish()))
        .isEqualTo("30:B@1x2 35:C@30");
  }

  @Test
  void dueWindowsAreReleasedInDeadlineOrderAcrossBatches() {
    List<Event> opening =
        IntStream.range(0, 4500).mapToObj(i -> event("e", "k" + i, 0, "1")).toList();
    gateway.start(DEBOUNCE).send(opening, false);
    // The first to open now closes last, though it still wakes first.
    gateway.at(1).send(opening.subList(0, 1), false);

    gateway.at(60);

    assertThat(gateway.finish())
        .extracting(released -> released.event().entityId())
        .containsExactlyElementsOf(
            IntStream.rangeClosed(1, 4500).mapToObj(i -> "k" + i % 4500).toList());
    assertThat(gateway.database.<List<Tallies.OpenWindows>>transaction(Tallies::openWindows))
        .isEmpty();
  }

  @Test
  void afterAnOutageAWindowOnAValueStartsAfresh() {
    gateway.start(ON_VALUE + ", max_wait: 10").play("0:A").at(4.9).jumpTo(Timeline.at(100)).step();

    assertThat(describe(gateway.finish())).isEqualTo("105:A@0");
    assertThat(gateway.meters.get("lull.hold").timer().totalTime(TimeUnit.MILLISECONDS))
        .isEqualTo(9900);
  }

  @Test
  void afterAnOutageMaxWaitStartsAfreshToo() {
    gateway.start(ON_VALUE + ", max_wait: 10").play("0:A 4:B 8:C").at(9).jumpTo(Timeline.at(100));

    assertThat(describe(gateway.play("104:D 108:E").finish())).isEqualTo("110:E@108x5");
  }

  @Test
  void afterAnOutageAQuietPeriodThatCameFromAnEventStartsAfresh() {
    gateway.start(
        "strategy: debounce, window: '#{data.wait}', max_wait: 60, key: entity_id, value: data.v");
    gateway.send(List.of(event("1", "k", 0, "{'v':'A','wait':7}")), false);

    assertThat(describe(gateway.at(6).jumpTo(Timeline.at(100)).finish())).isEqualTo("107:A@0");
  }

  @Test
  void afterThreeOutagesAWindowKeepsTheTimeItHadLeftSoThatACrashLoopCannotStarveIt() {
    gateway.start(ON_VALUE).play("0:A");
    for (int down = 2; down < 70; down += 10) {
      gateway.promoteUntil(Timeline.at(down)).at(down).jumpTo(Timeline.at(down + 8)).step();
    }

    assertThat(describe(gateway.released())).isEqualTo("51:A@0");
  }

  @Test
  void aNodeThatCannotReadTheRulesInForceAsksToBeUpgradedUntilTheirNodeIsGone() {
    gateway.start(DEBOUNCE).step();
    Pipeline newer = gateway.join(Timeline.rules("strategy: batch, window: 9"));
    gateway.execute(
        """
        UPDATE sources SET rules = replace(rules, '"match"', '"novelty":1,"match"'), rules_version = 99;
        INSERT INTO policies (hash, version, settings) VALUES (gen_random_uuid(), 99, '{"emit":"novel"}')
        """);

    CompletableFuture<Receipt> refused = gateway.submit(Timeline.events("0:A"), false);
    assertThatThrownBy(gateway::step).hasMessageContaining("this node must be upgraded");
    assertThat(refused).isCompletedExceptionally();
    assertThat(gateway.pipeline.checkHealth()).isCompletedWithValue(false);

    newer.close();
    gateway.at(1).pipeline.rules.watchOnce();
    assertThat(describe(gateway.play("2:B").finish())).isEqualTo("7:B@2");
  }

  @Test
  void aNodeStartsOnStoredRulesThatItWouldRefuseInAFile() {
    gateway.start(DEBOUNCE);
    gateway.execute(
        "UPDATE sources SET rules = replace(rules, '\"match\"', '\"gone\":1,\"match\"')");

    assertThat(describe(gateway.start(DEBOUNCE).play("0:A").finish())).isEqualTo("5:A@0");
  }

  @Test
  void requestsThatWaitOrComeLaterFailOnceThePipelineIsClosed() {
    CompletableFuture<Receipt> waiting = gateway.start("").submit(Timeline.events("0:A"), false);

    gateway.pipeline.close();

    assertThat(waiting).isCompletedExceptionally();
    assertThat(gateway.submit(Timeline.events("0:B"), false)).isCompletedExceptionally();
  }

  @Test
  void afterAnOutageSendersCanTakeBackAStaleValue() {
    gateway.start(ON_VALUE + ", initial: ok").play("0:down").at(2).jumpTo(Timeline.at(100));

    assertThat(gateway.play("100:ok").finish()).isEmpty();
  }

  @Test
  void afterAnOutageAnEventTimeWindowHasTheTimeItHadLeft() {
    gateway.start(DEBOUNCE + ", time: event").play("0:A").at(2).jumpTo(Timeline.at(100)).step();

    assertThat(describe(gateway.finish())).isEqualTo("103:A@0");
  }

  @Test
  void afterAnOutageOtherWindowsKeepTheirDeadlines() {
    gateway.start(DEBOUNCE).play("0:A").at(2).jumpTo(Timeline.at(100));

    assertThat(describe(gateway.finish())).isEqualTo("100:A@0");
  }

  @Test
  void aScheduledTimeThatAnOutageMissedFiresAfterIt() {
    gateway
        .start("strategy: batch, schedule: '1 0 * * *', timezone: UTC")
        .play("0:A")
        .at(2)
        .jumpTo(Timeline.at(100));

    assertThat(describe(gateway.finish())).isEqualTo("100:A@0");
    assertThat(gateway.released().get(0).closedBy()).isEqualTo("schedule");
  }

  @Test
  void aClockThatIsSetBackDelaysNoWindow() {
    gateway.start(DEBOUNCE).play("3600:A").at(3604.95).step();
    gateway.jumpTo(Timeline.at(4.95)).step();

    assertThat(describe(gateway.finish())).isEqualTo("5:A@3600");
  }

  @Test
  void anEventUnderEditedSettingsClosesTheWindowFirst() {
    gateway.start("strategy: batch, window: 60, aggregation: collect").play("0:A 1:B");

    assertThat(describe(gateway.start(DEBOUNCE).play("2:C").finish())).isEqualTo("2:A+B@1x2 7:C@2");
  }

  @Test
  void aWindowWhoseRuleIsGoneClosesUnderItsOwnSettingsBeforeANewerEvent() {
    gateway.start("strategy: batch, window: 60, aggregation: collect").play("0:A 1:B");

    assertThat(describe(gateway.start("").play("2:C").finish())).isEqualTo("2:A+B@1x2 2:C@2");
  }

  @Test
  void aRememberedValueOutlastsAnEditOfItsExpression() {
    gateway.start(ON_VALUE).play("0:A").finish();

    assertThat(
            describe(
                gateway.start(ON_VALUE.replace("data.v", "'#input.v'")).play("10:A 20:B").finish()))
        .isEqualTo("5:A@0 25:B@20");
  }

  @Test
  void flushingByHandReleasesEvenARevertedValue() {
    gateway.start(ON_VALUE + ", initial: A").play("0:B 1:A");

    assertThat(gateway.pipeline.windows().flush(gateway.openWindows())).isOne();

    assertThat(describe(gateway.play("2:A").finish())).isEqualTo("1:A@1x2");
  }

  @Test
  void aCancelledValueCountsAsAChangeWhenItComesAgain() {
    gateway.start(ON_VALUE).play("0:A 10:B");

    assertThat(gateway.pipeline.windows().cancel(gateway.openWindows())).isOne();

    assertThat(describe(gateway.play("11:B").finish())).isEqualTo("10:A@0 16:B@11");
  }

  @Test
  void longPayloadsAreStoredExactlyAmongShortOnes() {
    List<Event> events =
        Stream.of("a", "é€😀x".repeat(100_000), "b", "c".repeat(300_000))
            .map(text -> event("e", "k", 0, "'" + text + "'"))
            .toList();

    gateway.start("").send(events, false);

    assertThat(gateway.released()).extracting(Envelope::event).isEqualTo(events);
  }

  @Test
  void anIdIsADuplicateUntilTheDedupeWindowEnds() {
    Event event = event("same", "k", 0, "1");

    assertThat(gateway.start("").send(List.of(event, event), true))
        .extracting(Receipt::accepted, Receipt::duplicates)
        .containsExactly(1, 1);
    assertThat(gateway.at(99.999).send(List.of(event), true).duplicates()).isOne();
    assertThat(gateway.at(100).send(List.of(event), true).accepted()).isOne();
  }

  @Test
  void aRejectedEventIsKeptAndItsIdStaysFree() {
    gateway.start(DEBOUNCE + ", time: event");

    Receipt first =
        gateway.send(List.of(event("ok", "k", 3600, "1"), event("id", "k", 3601, "1")), true);
    Receipt second =
        gateway.send(List.of(event("id", "other", 1, "1"), event("ok", "k", 9999, "1")), true);

    assertThat(first.rejected())
        .singleElement()
        .matches(
            rejection -> rejection.index() == 1 && rejection.reason().contains("an hour ahead"));
    assertThat(second).extracting(Receipt::accepted, Receipt::duplicates).containsExactly(1, 1);
    assertThat(gateway.number("SELECT count(*) FROM rejected_events WHERE event_id = 'id'"))
        .isOne();
  }

  @Test
  void aRequestThatTheDatabaseRefusesFailsAloneAndWhole() {
    gateway.start("").execute("ALTER TABLE events ADD CHECK (entity_id <> 'poison')");
    var before = gateway.submit(List.of(event("1", "a", 0, "1")), true);
    var bad = gateway.submit(List.of(event("2", "b", 0, "1"), event("3", "poison", 0, "1")), true);
    var after = gateway.submit(List.of(event("4", "c", 0, "1")), true);

    gateway.step();

    assertThat(List.of(before.join().accepted(), after.join().accepted())).containsOnly(1);
    assertThat(bad).isCompletedExceptionally();
    assertThat(gateway.released())
        .extracting(released -> released.event().entityId())
        .containsExactly("a", "c");
    assertThat(gateway.number("SELECT count(*) FROM seen_ids")).isEqualTo(2);
  }

  @Test
  void aWindowThatCannotBeClosedDoesNotStopIngest() {
    gateway.start(DEBOUNCE).play("0:A").execute("ALTER TABLE events ADD CHECK (false)");
    var receipt = gateway.at(10).submit(List.of(event("1", "other", 10, "1")), false);

    gateway.step();

    assertThat(receipt.join().accepted()).isOne();
    assertThat(gateway.openWindows()).hasSize(2);
  }

  @Test
  void aWindowThatWasDeletedByHandOpensAgain() {
    gateway.start(DEBOUNCE).play("0:A").execute("DELETE FROM pending_events");
    var receipt = gateway.at(1).submit(Timeline.events("1:B"), false);

    gateway.step();

    assertThat(receipt.join().accepted()).isOne();
    assertThat(describe(gateway.finish())).isEqualTo("6:B@1");
  }

  @Test
  void eventsOnOpenWindowsTouchNoIndex() {
    gateway
        .start("strategy: debounce, window: 500")
        .play(IntStream.range(0, 10).mapToObj(i -> i + ":A").collect(joining(" ")));
    gateway.close();

    Wait.until(
        () ->
            assertThat(
                    TestPostgres.query(
                        gateway.address,
                        "SELECT n_tup_upd, n_tup_hot_upd FROM pg_stat_user_tables WHERE relname = 'pending_events'"))
                .containsExactly("9 9"));
  }
}
