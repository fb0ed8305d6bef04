package dev.lull.sink.delivery;

import dev.lull.engine.cluster.Heartbeat;
import dev.lull.engine.cluster.Node;
import dev.lull.engine.history.EventColumns;
import dev.lull.engine.history.EventLog;
import dev.lull.rules.event.Envelope;
import dev.lull.sink.delivery.Attempt.Verdict;
import dev.lull.sink.delivery.node.Sinks;
import dev.lull.sink.delivery.operator.Journeys;
import dev.lull.sink.delivery.operator.SinkControl;
import dev.lull.sink.delivery.operator.SinkStatuses;
import dev.lull.sink.delivery.push.PushSink;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.database.Columns;
import dev.lull.support.database.Database;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import dev.lull.testing.TestPostgres;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Real sinks on a real database, stepped by hand, with a scripted receiver. An event is named by
 * its entity and a number, such as a1; a name that starts with an underscore has no entity.
 */
final class DeliveryTimeline {

  private static final DatabaseAddress ADDRESS = TestPostgres.newDatabase();
  private static final Database DATABASE = Database.open(ADDRESS);
  private static final List<String> SOURCES = List.of("s", "other");

  private static final Key<Integer> CONCURRENCY =
      Key.of("concurrency", Kind.integer(1, 100), "").orElse("16");
  private static final Key<Duration> SPACING = Key.of("spacing", Kind.DURATION, "").orElse("0s");
  private static final Key<Integer> FITS = Key.of("fits", Kind.integer(1, 1000), "").orElse("1000");

  private final Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(60);
  private final List<Gateway> gateways = new ArrayList<>();
  private final List<Call> calls = new ArrayList<>();
  private final Throttle beating = new Throttle(Duration.ofMillis(500));
  private Instant now = start;
  private Duration clockError = Duration.ZERO;
  private Function<Call, Answer> receiver = call -> Answer.OK;

  record Call(Duration at, List<String> events, Outgoing outgoing) {
    String first() {
      return events.get(0);
    }

    @Override
    public String toString() {
      return at.toSeconds() + " " + String.join(",", events);
    }
  }

  record Answer(Attempt attempt, Duration takes) {
    static final Answer OK = new Answer(Attempt.DELIVERED, Duration.ZERO);

    static Answer of(Verdict verdict) {
      return new Answer(Attempt.of(verdict, Text.word(verdict)).answered(500, "no"), Duration.ZERO);
    }

    Answer after(Duration time) {
      return new Answer(attempt, time);
    }
  }

  /** One node. */
  final class Gateway {
    final Node node = new Node();
    final SteppedThreads threads = new SteppedThreads(() -> now);
    final Heartbeat heartbeat = new Heartbeat(DATABASE, node, (gap, sql) -> {});
    final EventLog log = new EventLog(DATABASE);
    final MemoryBudget budget = new MemoryBudget(64 << 20);
    final Sinks sinks;
    List<Sink> configured = List.of();
    boolean beats = true;

    private Gateway() {
      beat();
      sinks =
          new Sinks(
              new SinkContext(
                  DATABASE,
                  node,
                  log,
                  budget,
                  new SimpleMeterRegistry(),
                  () -> now.plus(clockError),
                  threads.forSinks(),
                  new EventReader(DATABASE, log)));
      gateways.add(this);
    }

    /** Each text is one sink's settings; they are named out, out1 and so on. */
    Gateway configure(String... settings) {
      configured =
          IntStream.range(0, settings.length)
              .mapToObj(i -> sink(i == 0 ? "out" : "out" + i, settings[i], threads))
              .toList();
      sinks.configure(configured);
      settle();
      return this;
    }

    /** Its heartbeat has run out, and it has not said that it stops. */
    void fallSilent() {
      beats = false;
      Instant lastBeat =
          DATABASE.transaction(
              sql ->
                  sql.one(
                      "SELECT seen_at FROM nodes WHERE id = ?",
                      row -> row.instant("seen_at"),
                      node.id()));
      heartbeat.close();
      sql("UPDATE nodes SET started_at = started_at - interval '5s'");
      DATABASE.run(
          sql ->
              sql.update(
                  "UPDATE nodes SET seen_at = ? WHERE id = ?",
                  lastBeat.minusSeconds(5),
                  node.id()));
    }

    /** Ends with no further step, as if it were killed, and is known to be gone. */
    void kill() {
      gateways.remove(this);
      heartbeat.close();
    }

    void beat() {
      if (beats) {
        heartbeat.runOnce();
      }
    }
  }

  DeliveryTimeline() {
    sql(
        """
        DELETE FROM streaming_sinks; DELETE FROM sinks; DELETE FROM sink_filters; DELETE FROM deliveries; DELETE FROM dead_letters; DELETE FROM replays;
        DELETE FROM delivery_history; DELETE FROM failed_attempts; DELETE FROM events; DELETE FROM nodes; DELETE FROM leases;
        ALTER SEQUENCE events_id_seq RESTART;
        INSERT INTO sources (name, dedupe_window) VALUES ('s', '1d'), ('other', '1d') ON CONFLICT DO NOTHING
        """);
  }

  static Database database() {
    return DATABASE;
  }

  static void sql(String statements) {
    DATABASE.run(sql -> sql.execute(statements));
  }

  static long number(String query) {
    return DATABASE.transaction(sql -> sql.number(query));
  }

  static String[] names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(n -> prefix + n + "-1").toArray(String[]::new);
  }

  Gateway start(String... settings) {
    return new Gateway().configure(settings);
  }

  void answer(Function<Call, Answer> script) {
    receiver = script;
  }

  DeliveryTimeline release(String... names) {
    return releaseFrom("s", "e", names);
  }

  DeliveryTimeline releaseFrom(String source, String type, String... names) {
    store(source, type, names);
    gateways.forEach(gateway -> gateway.log.refresh());
    return runFor(Duration.ZERO);
  }

  /**
   * Commits events that no node is told of. Those of the type "deleted" end their entities, and
   * those of the type "merged" come from a merge.
   */
  void store(String source, String type, String... names) {
    DATABASE.run(
        sql ->
            sql.update(
                """
                INSERT INTO events (
                  created_at, source_id, source, event_type, ends_entity, merged, event_id, entity_id, lane, size, data, meta)
                SELECT ?, ?, ?, ?, ?, ?, name, entity, hashtextextended(? || entity, 0), 10, ('{"name":"' || name || '"}')::json, '{}'
                FROM unnest(?, ?) AS u (name, entity)
                """,
                now.plus(clockError),
                SOURCES.indexOf(source) + 1,
                source,
                type,
                type.equals("deleted"),
                type.equals("merged"),
                source,
                Columns.of(List.of(names)).text(name -> name).text(DeliveryTimeline::entity)));
  }

  static String entity(String name) {
    return name.startsWith("_") ? null : name.replaceFirst("-?\\d+$", "");
  }

  /** Lets the nodes look for what the others have done. */
  DeliveryTimeline settle() {
    for (int pass = 0; pass < 2; pass++) {
      gateways.forEach(Gateway::beat);
      gateways.forEach(gateway -> gateway.log.refresh());
      gateways.forEach(gateway -> gateway.threads.poll());
      runFor(Duration.ZERO);
    }
    return this;
  }

  DeliveryTimeline until(int second) {
    return runFor(Duration.between(now, start.plusSeconds(second).plusMillis(500)));
  }

  DeliveryTimeline runFor(Duration time) {
    Instant end = now.plus(time);
    while (true) {
      if (beating.allows()) {
        gateways.forEach(Gateway::beat);
        gateways.forEach(gateway -> gateway.threads.poll());
      }
      Instant next =
          gateways.stream()
              .map(gateway -> gateway.threads.runDue())
              .reduce(Instant.MAX, Times::earlier);
      if (now.equals(end)) {
        return this;
      }
      // A sink's clock runs microseconds ahead of one that stands still.
      now = Times.earlier(end, Times.later(next, now.plusMillis(1)));
    }
  }

  /** Moves time on with nothing happening meanwhile. */
  DeliveryTimeline skip(Duration time) {
    now = now.plus(time);
    return runFor(Duration.ZERO);
  }

  void stepClock(Duration by) {
    clockError = clockError.plus(by);
  }

  Duration elapsed() {
    return Duration.between(start, now);
  }

  List<Call> calls() {
    return calls;
  }

  /** Each call as its second and its events. */
  List<String> log() {
    return calls.stream().map(Call::toString).toList();
  }

  List<String> sent() {
    return log().stream().map(line -> line.split(" ", 2)[1]).toList();
  }

  SinkControl control() {
    return gateways.get(0).sinks.control();
  }

  SinkStatuses.SinkStatus status() {
    return DATABASE.transaction(new SinkStatuses(gateways.get(0).configured)::read).get(0);
  }

  Journeys.Standing standing(String name) {
    return DATABASE
        .transaction(
            sql ->
                new Journeys(gateways.get(0).configured)
                    .of(
                        sql,
                        sql.one(
                            "SELECT * FROM events WHERE event_id = ?",
                            EventColumns::envelope,
                            name)))
        .get(0);
  }

  List<String> states(String... names) {
    return Stream.of(names).map(name -> Text.word(standing(name).state())).toList();
  }

  private Sink sink(String name, String settings, SteppedThreads threads) {
    Section section = new ConfigFile("test.yaml", "{" + settings + "}", Map.of()).root().section();
    Filter filter = Filter.read(section, Set.copyOf(SOURCES), Set.of("edits"));
    PushSink kind =
        new PushSink(
            section,
            new Scripted(
                section.require(CONCURRENCY),
                section.require(SPACING),
                section.find(Batching.KEY),
                section.require(FITS),
                threads));
    section.rejectUnknownKeys();
    return new Sink(name, "scripted", filter, kind, settings);
  }

  private final class Scripted implements Transport {
    private final int concurrency;
    private final Duration spacing;
    private final Optional<Batching> batching;
    private final int fits;
    private final SteppedThreads threads;

    Scripted(
        int concurrency,
        Duration spacing,
        Optional<Batching> batching,
        int fits,
        SteppedThreads threads) {
      this.concurrency = concurrency;
      this.spacing = spacing;
      this.batching = batching;
      this.fits = fits;
      this.threads = threads;
    }

    @Override
    public String target() {
      return "a script";
    }

    @Override
    public int concurrency() {
      return concurrency;
    }

    @Override
    public Duration spacing() {
      return spacing;
    }

    @Override
    public Optional<Batching> batching() {
      return batching;
    }

    @Override
    public boolean fits(List<Envelope> events) {
      return events.size() <= fits;
    }

    @Override
    public Attempt send(Outgoing outgoing) throws InterruptedException {
      Call call =
          new Call(
              elapsed(),
              outgoing.events().stream().map(envelope -> envelope.event().id()).toList(),
              outgoing);
      calls.add(call);
      Answer answer = receiver.apply(call);
      threads.sleep(answer.takes, outgoing);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      return answer.attempt.describing(() -> preview(outgoing.events()).get(0));
    }

    @Override
    public List<SentRequest> preview(List<Envelope> events) {
      String names = events.stream().map(envelope -> envelope.event().id()).toList().toString();
      return List.of(new SentRequest("CALL", target(), Map.of(), names));
    }
  }
}
