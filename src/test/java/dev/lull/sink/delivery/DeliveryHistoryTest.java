package dev.lull.sink.delivery;

import static dev.lull.sink.delivery.DeliveryTimeline.names;
import static dev.lull.sink.delivery.DeliveryTimeline.number;
import static dev.lull.sink.delivery.DeliveryTimeline.sql;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.operator.SinkControl;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.delivery.queue.DeliveryRecords;
import dev.lull.support.database.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DeliveryHistoryTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();
  private final Database database = DeliveryTimeline.database();

  @Test
  void aJourneySaysWhenAndWhyByTheFilterOfItsTime() {
    timeline.store("s", "e", "early1");
    DeliveryTimeline.Gateway gateway =
        timeline.start("sources: s, when: \"data.name == 'odd1' ? 1 : true\"");
    timeline.release("a1", "odd1").until(7).release("a2").releaseFrom("other", "e", "b1").settle();
    gateway.configure("");

    assertThat(timeline.states("early1", "a1", "odd1", "b1"))
        .containsExactly("before_sink", "delivered", "dead", "not_matched");
    assertThat(Duration.between(timeline.standing("a1").at(), timeline.standing("a2").at()))
        .isEqualTo(ofMillis(7500));
    assertThat(timeline.standing("b1").reason()).isEqualTo("its source is not s");
    assertThat(timeline.standing("odd1").lastError()).startsWith("when: ");
  }

  @Test
  void aSinkNarrowedByRuleTakesOnlyWhatThatRuleReleased() {
    timeline.start("rules: edits");
    timeline.store("s", "e", "a1", "a2", "a3");
    sql("UPDATE events SET rule = (ARRAY['edits', 'other', NULL])[id], closed_by = 'quiet'");

    assertThat(timeline.settle().sent()).containsExactly("a1");
    assertThat(timeline.standing("a3").reason()).isEqualTo("it was not released by the rule edits");
    assertThatThrownBy(() -> timeline.start("rules: edit"))
        .hasMessageContaining("there is no rule \"edit\"");
  }

  @Test
  void aSinksRecentAttemptsHaveBothKinds() {
    timeline.start("retry_interval: 2s");
    timeline.answer(call -> call.at().isZero() ? Answer.of(Verdict.FAILED) : Answer.OK);
    timeline.release("a1").until(5);

    assertThat(
            database.<List<SinkStatuses.RecentAttempt>>transaction(
                sql -> SinkStatuses.recent(sql, SinkControl.idOf(sql, "out"))))
        .extracting(
            attempt ->
                attempt.delivered()
                    + " "
                    + attempt.event()
                    + " "
                    + attempt.status()
                    + " "
                    + attempt.answer())
        .containsExactly("true 1 null null", "false 1 500 no");
  }

  @Test
  void aReplayIsCountedBeforeAndLeavesOutWhatIsStillOwed() {
    timeline.start("match: e, retry_interval: 1h");
    timeline.answer(call -> call.first().equals("b1") ? Answer.of(Verdict.REFUSED) : Answer.OK);
    timeline.release("a1", "a2", "b1").releaseFrom("s", "x", "a3").release("a4").until(1);

    assertThat(timeline.control().planReplay("out", 2, 99))
        .isEqualTo(new SinkControl.Range(2, 5, 2, true));
    assertThat(timeline.until(2).calls()).hasSize(4);
    timeline.control().replay("out", 2, 99);

    assertThat(timeline.until(3).log()).hasSize(6).endsWith("2 a2", "2 a4");
  }

  @Test
  void erasingLeavesNoAnswerAndLetsTheLaneGoOn() {
    timeline.start("retry_interval: 1h");
    timeline.answer(
        call ->
            call.first().equals("a2")
                ? Answer.OK
                : Answer.of(call.first().equals("b1") ? Verdict.HOPELESS : Verdict.REFUSED));
    timeline.release("a1", "a2", "b1", "c1").until(1);

    database.run(sql -> DeliveryRecords.eraseAnswers(sql, List.of(4L)));
    assertThat(database.<Long>transaction(sql -> DeliveryRecords.erase(sql, List.of(1L, 3L))))
        .isEqualTo(2);

    assertThat(timeline.settle().sent()).endsWith("a2");
    assertThat(timeline.standing("c1").lastError()).isEqualTo("(erased)");
    assertThat(number("SELECT count(*) FROM failed_attempts WHERE answer <> '' OR event <> 4"))
        .isZero();
    assertThat(timeline.status().deadLetters()).isZero();
  }

  @Test
  void anAnswerThatComesAfterAnErasureIsNotKept() {
    timeline.start("");
    timeline.answer(call -> Answer.of(Verdict.HOPELESS).after(Duration.ofSeconds(5)));
    timeline.release("a1").until(1);

    database.run(sql -> DeliveryRecords.eraseAnswers(sql, List.of(1L)));

    assertThat(timeline.until(6).standing("a1").lastError()).isEqualTo("hopeless");
    assertThat(number("SELECT count(*) FROM failed_attempts WHERE answer = ''")).isOne();
  }

  @Test
  void historyIsTrimmedWithItsEventsAndRetentionLearnsWhatWasFreed() {
    timeline.start("");
    timeline.answer(call -> call.first().equals("a1") ? Answer.of(Verdict.HOPELESS) : Answer.OK);
    timeline.release("a1").release(names("k", 600)).settle();
    Runnable retain =
        () ->
            database.run(
                sql -> {
                  sql.update(
                      "DELETE FROM events e WHERE id <= ? AND " + DeliveryRecords.NOT_HELD,
                      DeliveryRecords.floor(sql));
                  DeliveryRecords.trim(sql, 0, 601);
                });

    retain.run();
    assertThat(number("SELECT max(bucket) FROM delivery_history")).isZero();
    assertThat(timeline.standing("a1").failedAttempts()).hasSize(1);
    sql("UPDATE delivery_history SET at = 'epoch'");
    Supplier<Optional<Long>> freed =
        () ->
            database.transaction(
                sql -> DeliveryRecords.firstFreed(sql, 601, Instant.EPOCH.plusSeconds(1)));
    assertThat(freed.get()).isEmpty();

    timeline.control().discardDead("out", null, null);
    assertThat(freed.get()).contains(1L);
    retain.run();
    assertThat(
            number(
                "SELECT (SELECT count(*) FROM delivery_history) + (SELECT count(*) FROM failed_attempts)"))
        .isZero();
  }
}
