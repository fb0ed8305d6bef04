package dev.lull.sink.pull;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.testing.Client;
import dev.lull.testing.Program;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two nodes serve all these tests. Each test has a sink that takes the type of its own name. */
@Tag("slow")
class LeasedPullTest {

  private static final String CONFIG =
      """
      sources: {s: {type: http}}
      sinks:
        alone: {type: http_pull, match: alone}
        failing: {type: http_pull, match: failing, max_retries: 2, retry_interval: 1ms}
        waiting: {type: http_pull, match: waiting, retry_interval: 1h}
        lapsing: {type: http_pull, match: lapsing, max_retries: 2, retry_interval: 1ms}
        newest: {type: http_pull, match: newest, supersede: true, retry_interval: 1ms}
        crowd: {type: http_pull, match: crowd, max_retries: 5, retry_interval: 1ms}
        python: {type: http_pull, match: python, max_retries: 1}
        js: {type: http_pull, match: js, max_retries: 1}
        quoting: {type: http_pull, match: quoting, max_retries: 1}
      """;

  private static TestGateway one;
  private static TestGateway two;

  @BeforeAll
  static void start() {
    one = TestGateway.start(CONFIG);
    two = one.startAnother(CONFIG);
  }

  @AfterAll
  static void stop() {
    two.close();
    one.close();
  }

  @Test
  void aLeaseKeepsItsEventsAndTheirSuccessorsFromEveryOtherCaller() {
    send("alone", "a1", "a2", "b1");

    Json batch = one.get("/alone/extract?lease=1h&batch_size=1").json();

    assertThat(names(batch)).containsExactly("a1");
    assertThat(names(two.get("/alone/extract").json())).containsExactly("b1");
    assertThat(names(two.get("/alone/extract?lease=1h").json())).containsExactly("b1");
    assertThat(names(one.get("/alone/extract?lease=1h").json())).isEmpty();
    assertThat(atSink("alone", batch).at("state").asText()).isEqualTo("leased");

    assertThat(mark(two, "alone", batch, "").json().at("marked_count")).hasToString("1");
    assertThat(names(one.get("/alone/extract?lease=1h").json())).containsExactly("a2");
  }

  @Test
  void aFailedEventComesAgainBeforeItsSuccessorAndThenDies() {
    send("failing", "a1", "a2", "b1");
    Json first = one.get("/failing/extract?lease=1h").json();
    String failure = "&failed=" + firstId(first) + "&reason=no+such+user";

    assertThat(mark(one, "failing", first, failure).body())
        .isEqualTo(json("{'status':'success','marked_count':1,'failed_count':1}"));
    assertThat(mark(one, "failing", first, failure).json().at("failed_count")).hasToString("0");
    Json second = two.get("/failing/extract?lease=1h&wait=30s").json();
    assertThat(names(second)).containsExactly("a1");
    mark(two, "failing", second, failure);

    Json dead = one.items("/sinks/failing/dead").get(0);
    assertThat(dead.at("attempts")).hasToString("2");
    assertThat(dead.at("last_error").asText()).isEqualTo("the worker failed: no such user");
    assertThat(dead.at("request", "body").asText()).contains("\"a1\"");
    assertThat(one.sink("failing").at("state").asText()).isEqualTo("failing");
    assertThat(names(one.get("/failing/extract?lease=1h").json())).containsExactly("a2");
  }

  @Test
  void anErasureClearsAReasonThatMayQuoteAnotherEvent() {
    send("quoting", "y1", "z1");
    Json batch = one.get("/quoting/extract?lease=1h").json();
    mark(one, "quoting", batch, "&failed=" + firstId(batch) + "&reason=clashes+with+Zoe");
    String quoted = batch.at("events").elements().toList().get(1).at("entity_id").asText();

    one.admin("POST", "/erase", Json.object("source", "s", "entity_id", quoted).toString());

    assertThat(TestPostgres.tablesWith(one.database(), "Zoe")).isEmpty();
    assertThat(one.items("/sinks/quoting/dead").get(0).at("last_error").asText())
        .isEqualTo("the worker failed");
  }

  @Test
  void aMarkThatMightHideAFailureIsRefusedAndFailuresWaitForTheirInterval() {
    send("waiting", "a1", "b1", "c1");
    Json batch = one.get("/waiting/extract?lease=1h").json();
    List<String> ids = each(batch.at("events").elements().toList(), "id");

    assertThat(mark(one, "waiting", batch, "&failed=999999").detail()).contains("999999");
    assertThat(mark(one, "waiting", batch, "&failed=a1").status()).isEqualTo(400);
    assertThat(
            one.post("/waiting/mark-processed?batch_id=" + batch.at("batch_id"), "failed=1")
                .status())
        .isEqualTo(400);
    for (String lease : List.of("", "0", "2d", "soon")) {
      assertThat(one.get("/waiting/extract?lease=" + lease).status()).as(lease).isEqualTo(400);
    }

    mark(one, "waiting", batch, "&failed=" + ids.get(0) + "&failed=" + ids.get(1));

    assertThat(one.sink("waiting").at("backlog")).hasToString("2");
    assertThat(names(one.get("/waiting/extract?lease=1h").json())).isEmpty();
    assertThat(names(one.get("/waiting/extract").json())).isEmpty();
  }

  @Test
  void aLeaseThatRunsOutUsesAnAttemptAndItsWorkerCannotTakeTheEventBack() {
    send("lapsing", "a1");
    Json lost = one.get("/lapsing/extract?lease=1ms").json();
    Json held = two.get("/lapsing/extract?lease=1h&wait=30s").json();

    assertThat(names(held)).containsExactly("a1");
    assertThat(atSink("lapsing", held).at("last_error").asText()).isEqualTo("the lease ran out");
    assertThat(extend(lost, "1h").status()).isEqualTo(409);
    assertThat(mark(one, "lapsing", lost, "").json().at("marked_count")).hasToString("0");

    String end = atSink("lapsing", held).at("next_attempt_at").asText();
    assertThat(extend(held, "2h").json().at("extended_count")).hasToString("1");
    assertThat(atSink("lapsing", held).at("next_attempt_at").asText()).isGreaterThan(end);
    mark(one, "lapsing", held, "");

    send("lapsing", "b1");
    one.get("/lapsing/extract?lease=1ms");
    one.get("/lapsing/extract?lease=1ms&wait=30s");
    Wait.until(() -> assertThat(one.items("/sinks/lapsing/dead")).hasSize(1));
  }

  @Test
  void supersedeSparesALeasedEventAndWorksWithoutALeaseToo() {
    send("newest", "a1", "a2");
    Json batch = one.get("/newest/extract?lease=1h").json();
    send("newest", "a3", "a4", "b1", "b2");

    assertThat(names(batch)).containsExactly("a2");
    assertThat(names(two.get("/newest/extract").json())).containsExactly("b2");
    mark(one, "newest", batch, "&failed=" + firstId(batch));
    one.get("/newest/extract?lease=1h&batch_size=1");

    assertThat(names(two.get("/newest/extract?lease=1h&wait=30s").json())).containsExactly("a4");
    assertThat(atSink("newest", batch).at("state").asText()).isEqualTo("superseded");
  }

  @Test
  void eightWorkersOnTwoNodesShareEventsInOrderThoughSomeDieAndOneEventAlwaysFails()
      throws Exception {
    int entities = 40;
    int rounds = 8;
    String bad = "k7-3";
    Map<String, List<String>> processed = new ConcurrentHashMap<>();
    Set<String> inUse = ConcurrentHashMap.newKeySet();
    AtomicInteger deaths = new AtomicInteger(2);
    send(
        "crowd",
        IntStream.range(0, entities * rounds)
            .mapToObj(n -> "k" + n % entities + "-" + n / entities)
            .toArray(String[]::new));

    List<Callable<Void>> workers = new ArrayList<>();
    for (int n = 0; n < 8; n++) {
      Client node = n % 2 == 0 ? one : two;
      boolean diesAtOnce = n < 2;
      workers.add(
          () -> {
            if (diesAtOnce) {
              node.get("/crowd/extract?lease=300ms&batch_size=5&wait=30s");
              deaths.decrementAndGet();
            }
            while (deaths.get() > 0 || node.sink("crowd").at("backlog").asLong() > 0) {
              Json batch = node.get("/crowd/extract?lease=1h&batch_size=5&wait=100ms").json();
              List<Json> events = batch.at("events").elements().toList();
              String failed = "";
              for (Json event : events) {
                String entity = event.at("entity_id").asText();
                assertThat(inUse.add(entity)).as("%s is with one worker", entity).isTrue();
                if (event.at("data", "name").asText().equals(bad)) {
                  failed = "&failed=" + event.at("id");
                } else {
                  processed
                      .computeIfAbsent(entity, first -> new ArrayList<>())
                      .add(event.at("data", "name").asText());
                }
              }
              if (!events.isEmpty()) {
                // A call to the other node gives a second worker time to get the same entity.
                (node == one ? two : one).get("/healthcheck");
                each(events, "entity_id").forEach(inUse::remove);
                assertThat(mark(node, "crowd", batch, failed).status()).isEqualTo(200);
              }
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(workers.size());
    for (Future<Void> worker : threads.invokeAll(workers, 1, TimeUnit.MINUTES)) {
      worker.get();
    }
    threads.shutdown();

    assertThat(processed).hasSize(entities);
    processed.forEach(
        (entity, names) ->
            assertThat(names)
                .isEqualTo(
                    IntStream.range(0, rounds)
                        .mapToObj(n -> entity + "-" + n)
                        .filter(name -> !name.equals(bad))
                        .toList()));
    assertThat(each(one.items("/sinks/crowd/dead"), "event", "data", "name")).containsExactly(bad);
  }

  @ParameterizedTest
  @CsvSource({"python, python3, worker.py", "js, node, worker.mjs"})
  void theManualsWorkersMarkWhatTheyHandleAndReportWhatTheyCannot(
      String language, String program, String file, @TempDir Path folder) throws Exception {
    String path = Program.require(program);
    String page = Files.readString(Path.of("docs/guides/pull.md"));
    int start = page.indexOf("```" + language + "\n") + language.length() + 4;
    String code = page.substring(start, page.indexOf("```", start));
    Files.writeString(
        folder.resolve(file),
        code.replace("http://localhost:8000/inbox", one.url() + "/" + language));
    one.ingest(
        "s",
        json(
            "{'event_type':'%1$s','data':{'title':'Plan'}} {'event_type':'%1$s','data':{}}",
            language));

    try (Program worker =
        new Program(folder, Map.of("PYTHONUNBUFFERED", "1"), List.of(path, file))) {
      one.awaitDrained(language);

      Wait.until(() -> assertThat(worker.output()).contains("PLAN"));
      assertThat(each(one.items("/sinks/" + language + "/dead"), "last_error"))
          .singleElement()
          .asString()
          .startsWith("the worker failed: ");
    }
  }

  /** An event is named by its entity and a number, such as a1. */
  private static void send(String type, String... names) {
    one.ingest(
        "s",
        Stream.of(names)
            .map(
                name ->
                    json(
                        "{'event_type':'%s','entity_id':'%s','data':{'name':'%s'}}",
                        type, name.replaceFirst("-?\\d+$", ""), name))
            .collect(joining()));
  }

  private static List<String> names(Json batch) {
    return each(batch.at("events").elements().toList(), "data", "name");
  }

  private static Json firstId(Json batch) {
    return batch.at("events").elements().findFirst().orElseThrow().at("id");
  }

  private static Client.Answer mark(Client node, String sink, Json batch, String more) {
    return node.post("/" + sink + "/mark-processed?batch_id=" + batch.at("batch_id") + more, "");
  }

  private static Client.Answer extend(Json batch, String lease) {
    return one.post("/lapsing/extend?batch_id=" + batch.at("batch_id") + "&lease=" + lease, "");
  }

  /** Where the first event of a batch stands. */
  private static Json atSink(String sink, Json batch) {
    return one.admin("GET", "/events/" + firstId(batch), "").list("sinks").stream()
        .filter(each -> each.at("sink").asText().equals(sink))
        .findFirst()
        .orElseThrow();
  }
}
