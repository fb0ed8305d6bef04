package dev.lull.sink.delivery;

import static dev.lull.sink.delivery.DeliveryTimeline.number;
import static dev.lull.sink.delivery.DeliveryTimeline.sql;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.sink.delivery.DeliveryTimeline.Answer;
import dev.lull.sink.delivery.node.Sinks;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.support.http.Endpoint;
import dev.lull.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class NodesTest {

  private final DeliveryTimeline timeline = new DeliveryTimeline();

  @Test
  void whileFiltersDifferTheSinkTakesWhatEitherWouldAndARollbackWorks() {
    timeline.start("match: old");
    DeliveryTimeline.Gateway newer = timeline.start("match: new, when: data.name != 'x1'");
    timeline.start("match: old");

    timeline.releaseFrom("s", "old", "a1").releaseFrom("s", "new", "b1", "x1");
    assertThat(timeline.status().filtersDiffer()).isTrue();
    timeline.store("s", "new", "b2");
    newer.kill();
    timeline.settle().releaseFrom("s", "new", "b3").releaseFrom("s", "old", "a2");

    assertThat(timeline.sent()).containsExactly("a1", "b1", "b2", "a2");
    assertThat(timeline.status().filtersDiffer()).isFalse();
    assertThat(timeline.standing("b3").reason()).isEqualTo("its type does not match old");
    assertThat(timeline.standing("x1").reason()).contains("does not hold");
  }

  @Test
  void aSilentNodesFilterCountsUntilAReloadChangesTheSinksFilter() {
    DeliveryTimeline.Gateway other = timeline.start("match: both");
    DeliveryTimeline.Gateway silent = timeline.start("match: [both, new]");

    silent.fallSilent();
    timeline.settle().releaseFrom("s", "new", "a1").releaseFrom("s", "both", "a2");
    assertThat(timeline.status().filtersDiffer()).isTrue();
    other.configure("match: both");
    timeline.releaseFrom("s", "new", "b1");
    other.configure("match: [both, more]");
    timeline.releaseFrom("s", "new", "a3");
    assertThat(timeline.status().filtersDiffer()).isFalse();
    silent.beats = true;
    timeline.settle().releaseFrom("s", "new", "a4").settle();

    assertThat(timeline.sent()).containsExactly("a1", "a2", "b1", "a4");
  }

  @Test
  void aCrashedNodesFilterEndsEvenIfItsSuccessorStartsBeforeThatIsKnown() {
    DeliveryTimeline.Gateway crashed = timeline.start("match: [kept, old]");
    crashed.beats = false;
    timeline.start("match: kept");

    crashed.fallSilent();
    crashed.kill();
    timeline.settle().releaseFrom("s", "old", "a1").releaseFrom("s", "kept", "a2");

    assertThat(timeline.sent()).containsExactly("a2");
  }

  @Test
  void aFormerHolderThatDoesNotKnowItRecordsNothing() {
    DeliveryTimeline.Gateway former = timeline.start("");
    timeline.answer(call -> Answer.OK.after(ofSeconds(call.at().isZero() ? 1 : 3600)));
    timeline.release("a1", "a2").runFor(ofMillis(10));

    former.beats = false;
    sql("UPDATE leases SET holder = NULL");
    timeline.start("");
    timeline.until(1);

    assertThat(timeline.sent()).containsExactly("a1", "a1");
    assertThat(timeline.states("a1")).containsExactly("queued");
  }

  @Test
  void noEventOvertakesOneThatAnotherNodesNewFilterTakes() {
    DeliveryTimeline.Gateway gateway = timeline.start("match: old");
    timeline.releaseFrom("s", "old", "a1");

    sql(
        """
      INSERT INTO sink_filters (node, sink_id, after, filter)
      SELECT gen_random_uuid(), id, 1, '{"match":["new"],"sources":[],"rules":[],"when":null}' FROM sinks;
      UPDATE sinks SET version = version + 1
      """);
    timeline.store("s", "new", "a2");
    timeline.store("s", "old", "a3");
    gateway.log.refresh();
    gateway.threads.runDue();

    assertThat(timeline.sent()).containsExactly("a1", "a2", "a3");
  }

  @Test
  void anEventThatWasReadAheadIsSentOnlyAfterTheLastIsRecordedAndIfItIsStillOwed() {
    timeline.start("");
    List<Long> owedAtEachCall = new ArrayList<>();
    timeline.answer(
        call -> {
          owedAtEachCall.add(number("SELECT min(event) FROM deliveries"));
          return Answer.OK.after(ofSeconds(1));
        });
    timeline.release("a1", "a2", "a3", "a4", "a5", "a6").until(2);

    timeline.control().skip("out", 5);

    assertThat(timeline.until(9).log()).containsExactly("0 a1", "1 a2", "2 a3", "3 a4", "4 a6");
    assertThat(owedAtEachCall).containsExactly(1L, 2L, 3L, 4L, 6L);
  }

  @Test
  void anAttemptIsEndedWhenItsNodeLosesTheLease() {
    DeliveryTimeline.Gateway first = timeline.start("");
    timeline.start("");
    timeline.answer(call -> call.at().isZero() ? Answer.OK.after(ofHours(1)) : Answer.OK);
    timeline.release("a1", "a2").until(1);

    first.beats = false;
    first.heartbeat.close();
    first.threads.runDue();
    timeline.until(2).settle();

    assertThat(timeline.calls().get(0).outgoing().isCancelled()).isTrue();
    assertThat(timeline.sent()).containsExactly("a1", "a1", "a2");
    assertThat(timeline.standing("a1").failedAttempts()).isEmpty();
  }

  @Test
  void aReloadLeavesAnUnchangedSinkAloneAndAChangedFilterStartsWithNewEvents() {
    DeliveryTimeline.Gateway gateway = timeline.start("match: slow", "match: none");
    timeline.answer(call -> Answer.OK.after(ofSeconds(call.first().equals("a1") ? 5 : 0)));
    timeline.releaseFrom("s", "slow", "a1").release("b1");

    gateway.configure("match: slow", "match: e");

    assertThat(timeline.release("b2").until(10).sent()).containsExactly("a1", "b2");
    assertThat(timeline.states("a1")).containsExactly("delivered");
  }

  @Test
  void aReloadClosesNoSinkBeforeItHasTheRequestThatIsOnItsWayThere() throws Exception {
    Sinks sinks = timeline.start().sinks;
    Thread reload = new Thread(() -> sinks.configure(List.of()));
    List<String> steps = new CopyOnWriteArrayList<>();
    class Served implements SinkType, SinkType.Running {
      @Override
      public String target() {
        return "/out/";
      }

      @Override
      public boolean queues() {
        return false;
      }

      @Override
      public Running open(Sink sink, SinkContext context) {
        return this;
      }

      @Override
      public void start() {}

      @Override
      public Map<String, Endpoint> routes() {
        return Map.of(
            target(),
            exchange -> {
              reload.start();
              Wait.until(
                  () ->
                      assertThat(reload.getState())
                          .isIn(Thread.State.WAITING, Thread.State.TERMINATED));
              steps.add("served");
            });
      }

      @Override
      public void hangUp() {
        steps.add("hung up");
      }

      @Override
      public void close() {}
    }
    sinks.configure(List.of(new Sink("out", "test", Filter.ALL, new Served(), "")));

    sinks.routes().get("/out/").serve(null);
    reload.join();

    assertThat(steps).containsExactly("served", "hung up");
  }

  @Test
  void aSinkThatLeavesKeepsItsEventsUntilItIsBackOrDeleted() {
    DeliveryTimeline.Gateway gateway = timeline.start("").configure();
    timeline.release("a1");
    assertThat(timeline.status().state()).isEqualTo(SinkStatuses.State.ABSENT);
    assertThat(timeline.status().backlog()).isOne();

    gateway.configure("");
    assertThat(timeline.sent()).containsExactly("a1");
    assertThatThrownBy(() -> timeline.control().delete("out"))
        .hasMessageContaining("a running node");

    gateway.configure();
    assertThat(timeline.control().delete("out").more()).isFalse();
    assertThat(number("SELECT count(*) FROM sinks")).isZero();
  }
}
