package dev.lull.source.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.engine.Pipeline;
import dev.lull.engine.audit.Act;
import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Lease;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventLog;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.support.concurrent.SteppedScheduler;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.Database;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.json.Json;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two nodes on one database, whose sources are stepped by hand on the test's thread. */
class FetchersTest {

  private static final SourceRules RULES = new SourceRules("s", Duration.ofDays(7), List.of());
  private static final Next IN_AN_HOUR = Next.pollIn(Duration.ofHours(1));

  private static final List<Pipeline> pipelines = new ArrayList<>();

  private static DatabaseAddress address;
  private static Database database;
  private static FetchContext nodeA;
  private static FetchContext nodeB;

  private Instant now = Instant.EPOCH;
  private int threadsToRefuse;
  private final SteppedScheduler scheduler =
      new SteppedScheduler(() -> now) {
        @Override
        public void execute(Runnable task) {
          if (threadsToRefuse-- > 0) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          super.execute(task);
        }
      };
  private final Fetchers a = new Fetchers(nodeA, scheduler);
  private final Fetchers b = new Fetchers(nodeB, scheduler);
  private final List<String> log = new ArrayList<>();
  private Consumer<Progress> onPoll = progress -> {};

  /** Counts its polls, in its cursor and in an event each. */
  private final Fetcher counter =
      progress ->
          new Fetcher.Session() {
            @Override
            public Next step() {
              long count = progress.cursor().or(Json.of(0)).asLong() + 1;
              progress.moveCursor(Json.of(count));
              progress.emit(new Draft(Json.of(count)).type("counted"));
              onPoll.accept(progress);
              return IN_AN_HOUR;
            }

            @Override
            public void close() {
              log.add("closed");
            }
          };

  @BeforeAll
  static void startNodes() {
    address = TestPostgres.newDatabase();
    database = Database.open(address);
    nodeA = startNode();
    nodeB = startNode();
  }

  @AfterAll
  static void stopNodes() {
    pipelines.forEach(Pipeline::close);
    database.close();
  }

  @AfterEach
  void clear() {
    run(a);
    run(b);
    sql(
        "DELETE FROM fetchers; DELETE FROM snapshots; DELETE FROM fetch_warnings; DELETE FROM events");
  }

  @Test
  void oneNodePollsAndItsSuccessorKeepsTheScheduleAndCursor() {
    run(a, source("v1", counter));
    run(b, source("v1", counter));
    assertThat(events()).containsExactly("1");
    assertThat(status().state()).isEqualTo(FetchStatus.State.POLLING);
    assertThat(Duration.between(status().lastSuccessAt(), status().nextAt()).toSeconds())
        .isBetween(3599L, 3600L);

    run(a);
    run(b, source("v1", counter));
    assertThat(events()).containsExactly("1");

    b.poll("s", Act.NONE);
    pass(b);
    assertThat(events()).containsExactly("1", "2");
  }

  @Test
  void aPollCanBeAskedOfAnyNodeAndIsServedOnce() {
    run(a, source("v1", counter));
    run(b, source("v1", counter));

    assertThat(b.poll("s", Act.NONE)).isTrue();
    assertThat(b.poll("other", Act.NONE)).isFalse();
    run(a, source("v1", counter));
    run(a);
    run(b, source("v1", counter));

    assertThat(events()).containsExactly("1", "2");
  }

  @Test
  void aRequestThatComesDuringAPollCausesAnother() {
    onPoll =
        progress -> {
          onPoll = later -> {};
          a.poll("s", Act.NONE);
        };
    run(a, source("v1", counter));
    pass(a);

    assertThat(events()).containsExactly("1", "2");
  }

  @Test
  void aFormerHolderCanCommitNothing() {
    onPoll =
        progress -> {
          onPoll = later -> {};
          progress.remember("stale", null, Json.of(true));
          progress.emit(new Draft(Json.of("stale")).type("counted"));
          loseLease();
          run(b, source("v1", counter));
        };
    run(a, source("v1", counter));

    assertThat(events()).containsExactly("1");
    assertThat(sql("SELECT key FROM snapshots")).isEmpty();
    assertThat(status().state()).isEqualTo(FetchStatus.State.POLLING);
    assertThat(log).containsExactly("closed");
  }

  @Test
  void aFailedStepStoresWhyAndNothingElseAndItsPauseOutlastsTheNode() {
    onPoll =
        progress -> {
          throw new FetchException("it is shut", "knock later", Duration.ofHours(1));
        };
    run(a, source("v1", counter));
    assertThat(List.of(status().state(), status().error(), status().advice()))
        .containsExactly(FetchStatus.State.FAILING, "it is shut", "knock later");
    assertThat(status().failingSince()).isNotNull();
    assertThat(status().lastSuccessAt()).isNull();

    onPoll = progress -> {};
    run(a);
    b.pollSoon("s");
    run(b, source("v1", counter));
    assertThat(events()).as("nor does a push cut it short").isEmpty();

    b.poll("s", Act.NONE);
    pass(b);
    assertThat(events()).containsExactly("1");
    assertThat(status().error()).isNull();
  }

  @Test
  void aFaultOfTheSourceItselfIsShownWithoutItsWordsAndBackedOffFrom() {
    run(a, source("v1", counter));
    Lease lease = nodeA.node().lease("source s", () -> {});
    run(a);
    FetchJob job =
        new FetchJob(
            nodeA,
            source("v2", counter),
            new LeaseEpoch(lease, lease.epoch()),
            new FetchControl.Requests(0, 0),
            scheduler);
    onPoll =
        progress -> {
          throw new IllegalStateException("secret");
        };

    List<Long> pauses = IntStream.range(0, 9).mapToObj(n -> job.step().toMillis()).toList();
    lease.close();

    assertThat(pauses.get(0)).isLessThanOrEqualTo(1500);
    assertThat(pauses.subList(7, 9)).allSatisfy(ms -> assertThat(ms).isBetween(45_000L, 60_000L));
    assertThat(status().error()).contains("IllegalStateException").doesNotContain("secret");
  }

  @Test
  void aReloadLeavesAnUnchangedSourceAloneAndPollsAChangedOneAtOnce() {
    run(a, source("v1", counter));
    run(a, source("v1", counter));
    assertThat(log).isEmpty();

    run(a, source("v2", counter));

    assertThat(log).containsExactly("closed");
    assertThat(events()).containsExactly("1", "2");
  }

  @Test
  void aResetOnAnotherNodeStartsAfreshUnderTheSameId() {
    List<UUID> ids = new ArrayList<>();
    onPoll =
        progress -> {
          ids.add(progress.id());
          log.add("had " + progress.snapshot("key").isPresent());
          progress.remember("key", null, Json.of(1));
        };
    run(a, source("v1", counter));

    assertThat(b.reset("s", Act.NONE)).isTrue();
    assertThat(b.reset("other", Act.NONE)).isFalse();
    run(a, source("v1", counter));

    assertThat(events()).containsExactly("1", "1");
    assertThat(log).containsExactly("had false", "closed", "had false");
    assertThat(ids.get(1)).isEqualTo(ids.get(0));
  }

  @Test
  void aCursorDoesNotOutliveItsAccountOrItsType() {
    for (String account : List.of("ann", "ann", "bob")) {
      Fetcher fetcher =
          progress -> {
            progress.belongsTo(account);
            return counter.open(progress);
          };
      run(a, source(UUID.randomUUID().toString(), fetcher));
    }
    assertThat(status().warnings()).singleElement().asString().contains("account has changed");
    run(a, new FetchingSource("other", RULES, dropAndRedact("{}"), "v2", counter));

    assertThat(events()).containsExactly("1", "2", "1", "1");
  }

  @Test
  void readsSeeWhatIsStoredAndWhatIsNoted() {
    onPoll =
        progress -> {
          List.of("a", "b:1", "b:2", "b:3", "b:5\0", "c")
              .forEach(key -> progress.remember(key, null, Json.of("stored")));
          progress.commit();
          progress.forget("b:1");
          progress.remember("b:4", null, Json.of("noted"));
          log.add(progress.scan("b:", "", 2).toString());
          log.add(progress.scan("b:", "b:3", 5).toString());
          log.add(progress.snapshots(List.of("b:1", "b:4", "z")).toString());
        };
    run(a, source("v1", counter));

    assertThat(log)
        .containsExactly(
            "{b:2=\"stored\", b:3=\"stored\"}",
            "{b:4=\"noted\", b:5\0=\"stored\"}",
            "{b:4=\"noted\"}");
    assertThat(sql("SELECT key FROM snapshots")).hasSize(6).doesNotContain("b:1");
  }

  @Test
  void erasingAnEntityRemovesItsSnapshotsAndWarningsAndWarningsAreBounded() {
    onPoll =
        progress -> {
          IntStream.range(0, 120).forEach(n -> progress.warn("n" + n, "odd " + n, "look"));
          progress.commit();
          progress.withdrawWarning("n119");
          for (String entity : List.of("ann", "bob")) {
            progress.remember("of " + entity, entity, Json.of(1));
            progress.warn(entity, entity + " is odd", "look");
          }
        };
    run(a, source("v1", counter));
    assertThat(status().warnings()).hasSize(100);

    database.run(sql -> FetchControl.erase(sql, "s", "ann"));

    assertThat(sql("SELECT key FROM snapshots")).containsExactly("of bob");
    assertThat(status().warnings())
        .extracting(FetchStatus.Warning::what)
        .startsWith("bob is odd")
        .doesNotContain("ann is odd", "odd 119");
  }

  @Test
  void aCommitThatFailsStoresNeitherEventsNorCursor() {
    sql("ALTER TABLE snapshots ADD CONSTRAINT refusing CHECK (key <> 'refused')");
    onPoll = progress -> progress.remember("refused", null, Json.of(1));
    run(a, source("v1", counter));
    assertThat(events()).isEmpty();
    assertThat(status().error()).contains("could not be stored");

    onPoll = progress -> {};
    a.poll("s", Act.NONE);
    pass(a);

    assertThat(events()).containsExactly("1");
  }

  @Test
  void aCommitThatAnOverloadedGatewayTurnsAwayWaitsAndKeepsItsSession() {
    Iterator<RuntimeException> refusals =
        List.of(
                new RejectedExecutionException(),
                new DatabaseException("writing", new SQLException("lock timeout", "55P03")))
            .iterator();
    FetchContext.EventWriter overloaded =
        (rules, events, checkpoint) ->
            refusals.hasNext()
                ? CompletableFuture.failedFuture(refusals.next())
                : nodeA.writer().submit(rules, events, checkpoint);
    Fetchers busy =
        new Fetchers(
            new FetchContext(
                new OwnRecords(database, new EventLog(database)), nodeA.node(), overloaded),
            scheduler);

    run(busy, source("v1", counter));
    List<String> whileRunning = List.copyOf(log);
    run(busy);

    assertThat(events()).containsExactly("1");
    assertThat(whileRunning).doesNotContain("closed");
  }

  @Test
  void aSourceStartsAndStopsThoughAThreadFailsToStart() {
    threadsToRefuse = 1;
    run(a, source("v1", counter));
    assertThat(events()).isEmpty();

    now = now.plusSeconds(1);
    pass(a);
    assertThat(events()).containsExactly("1");

    threadsToRefuse = 1;
    run(a, source("v2", counter));
    assertThat(log).containsExactly("closed");
    assertThat(events()).containsExactly("1", "2");
  }

  @Test
  void eventsAreRedactedBeforeTheyAreStored() {
    onPoll =
        progress -> {
          log.add(progress.mayKeep("data.mail") + " " + progress.mayKeep("data.name"));
          progress.emit(new Draft(Json.object("mail", "a@b", "name", "A")).type("counted"));
        };
    run(a, new FetchingSource("test", RULES, dropAndRedact("{redact: data.mail}"), "v1", counter));

    assertThat(events()).containsExactly("1", "{\"name\":\"A\"}");
    assertThat(log).containsExactly("false true");
  }

  @Test
  void whatIsNoEventIsRejectedWithoutTheDataThatWouldHaveBeenRedacted() {
    onPoll =
        progress ->
            progress.emit(new Draft(Json.object("from", "a@b")).type("counted").time("ask a@b"));
    run(a, new FetchingSource("test", RULES, dropAndRedact("{redact: data.mail}"), "v1", counter));

    assertThat(events()).containsExactly("1");
    assertThat(sql("SELECT r::text FROM rejected_events r"))
        .singleElement()
        .asString()
        .contains("occurred_at")
        .doesNotContain("a@b");
    assertThat(status().warnings()).singleElement().asString().contains("lull rejected");
  }

  @Test
  void aListeningSourceIsInterruptedAndClosedWhenItsLeaseIsLost() {
    AtomicReference<Progress> former = new AtomicReference<>();
    CountDownLatch closed = new CountDownLatch(1);
    Fetcher listener =
        progress ->
            new Fetcher.Session() {
              @Override
              public Next step() throws InterruptedException {
                if (former.getAndSet(progress) != null) {
                  new CountDownLatch(1).await();
                }
                return Next.LISTEN;
              }

              @Override
              public void close() {
                closed.countDown();
              }
            };
    try (Fetchers threaded = new Fetchers(database, nodeA.node(), pipelines.get(0))) {
      run(threaded, source("v1", listener));
      Wait.until(() -> assertThat(status().state()).isEqualTo(FetchStatus.State.CONNECTED));

      loseLease();
      run(b, source("v1", counter));
      run(threaded, source("v1", listener));

      Wait.until(() -> assertThat(closed.getCount()).isZero());
      former.get().moveCursor(Json.of(99));
      assertThatThrownBy(former.get()::commit).isInstanceOf(RuntimeException.class);
      assertThat(sql("SELECT cursor FROM fetchers")).containsExactly("1");
    }
  }

  /** Gives the lease to node B, as if the heartbeat of node A had stopped. */
  private void loseLease() {
    run(b, source("v1", counter));
    sql("UPDATE leases SET holder = '%s', epoch = epoch + 1".formatted(nodeB.node().id()));
  }

  private void run(Fetchers fetchers, FetchingSource... sources) {
    fetchers.configure(List.of(sources));
    // One pass stops what has changed, the next bids or withdraws, and the last starts what is won.
    pass(fetchers);
    pass(fetchers);
    new Heartbeat(database, (fetchers == b ? nodeB : nodeA).node(), (gap, sql) -> {}).runOnce();
    pass(fetchers);
  }

  private void pass(Fetchers fetchers) {
    fetchers.runOnce();
    while (scheduler.runOne()) {
      // Each step may queue another.
    }
  }

  private static FetchingSource source(String settings, Fetcher fetcher) {
    return new FetchingSource("test", RULES, dropAndRedact("{}"), settings, fetcher);
  }

  private static DropAndRedact dropAndRedact(String yaml) {
    return DropAndRedact.read(InMemoryFetch.section(yaml));
  }

  private static FetchStatus status() {
    return database.transaction(FetchStatus::read).get("s");
  }

  private static List<String> events() {
    return sql("SELECT data FROM events ORDER BY id");
  }

  private static List<String> sql(String statements) {
    return TestPostgres.query(address, statements);
  }

  private static FetchContext startNode() {
    Node node = new Node();
    Pipeline pipeline = new Pipeline(database, node, new SimpleMeterRegistry(), Runnable::run);
    pipeline.configure(List.of(RULES));
    pipeline.start();
    pipelines.add(pipeline);
    return new FetchContext(
        new OwnRecords(database, new EventLog(database)),
        node,
        (rules, events, checkpoint) -> pipeline.submit(rules, events, List.of(), checkpoint));
  }
}
