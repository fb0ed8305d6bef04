package dev.lull.app.cli;

import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {

  private static final String CONFIG =
      """
      sources:
        github:
          secret: ${NOT_SET_FOR_CLIENTS}
          event_types: '*'
          coalesce: {name: doors, match: door, strategy: debounce, window: 5s, key: entity_id, value: data.v, initial: shut}
      sinks:
        out: {type: command, command: "exit 1", max_retries: 1}
      """;
  private static final String RECORDING =
      Stream.of("0 open", "2 shut", "10 open", "11 open", "20 open")
          .map(
              line ->
                  json(
                      "{'event_type':'door','entity_id':'front','occurred_at':%s,'data':{'v':'%s'}}\n",
                      (Object[]) line.split(" ")))
          .collect(joining());

  @TempDir Path folder;
  private String input = "";

  private record Result(int code, String out, String err) {}

  @Test
  void initWritesAValidConfigurationAndNeverOverwritesOne() {
    assertThat(run("check").err).contains("no such file", "lull init");
    assertThat(run("init").code).isZero();
    assertThat(run("check").out).contains("Rule edits: debounce 5s", "is valid");
    assertThat(run("init"))
        .matches(result -> result.code == 1 && result.err.contains("exists already"));
  }

  @Test
  void checkTriesAPollOnASavedResponse() throws IOException {
    Files.writeString(
        config(),
        """
        sources:
          plain: {type: http}
          s:
            type: http_poll
            url: https://example.com/tickets
            cursor: body.until
            redact: data.email
            map: {split: body.items, entity_id: item.id, meta: "{tag: headers['ETag']}"}
        """);
    String body = json("{'until':'noon','items':[{'id':'k1','email':'a@b'},{'id':'k2'}]}");
    String[] check = {"check", "--source", "s", "--response", "-"};

    input = body;
    assertThat(run(check).out).contains("k1", "k2", "Cursor: \"noon\"").doesNotContain("a@b");
    input =
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200 \r\netag: v7\r\nlink: </p2>; rel=next\r\n\r\n"
            + body;
    assertThat(run(check).out).contains("k2", "v7", "Next page: /p2");
    input = "HTTP/1.1 401 Unauthorized\n\n" + body;
    assertThat(run(check)).matches(result -> result.code == 1 && result.err.contains("HTTP 401"));
    input = "{}";
    assertThat(run(check).err).contains("body.items");
    assertThat(run("check", "--source", "s", "--request", "-").err).contains("--response");
    assertThat(run("check", "--source", "plain", "--response", "-").err).contains("http_poll");
  }

  @Test
  void checkSaysWhichEventsNoRuleHolds() throws IOException {
    Files.writeString(
        config(),
        """
        sources:
          a: {type: http, coalesce: {name: a, match: '*', strategy: batch, window: 1s}}
          b: {type: http, coalesce: {name: b, match: '*', when: data.x, key: '', strategy: batch, window: 1s}}
          c: {type: http, coalesce: {name: c, match: '*', key: '', strategy: batch, window: 1s}}
        """);

    assertThat(run("check").out)
        .contains(
            "a: batch 1s\n  Released at once: events without an entity_id\n",
            "b: batch 1s\n  Released at once: events that no rule takes\n",
            "c: batch 1s\n" + config());
  }

  @Test
  void checkReportsAMistakeOfEachSourceAndThenOfEachSink() throws IOException {
    String yaml =
        """
        sources:
          a: {type: http_poll, url: 'https://example.com', interval: 1m}
          b: {type: http, coalesce: {name: held, match: x, strategy: batch, windw: 1s}}
        sinks:
          c: {type: webhook, url: 'https://example.com', body: x}
          d: {type: webhook, url: 'https://example.com/${entity_id}'}
          e: {type: webhook, url: 'https://example.com/${data.id}'}
          f: {type: command, command: 'echo ${entity_id}'}
          sound: {type: webhook, url: 'https://example.com', sources: b, rules: held}
        """;

    Files.writeString(config(), yaml);
    assertThat(run("check").err)
        .hasLineCount(2)
        .containsPattern("sources.a.interval.*did you mean \"poll_interval\"")
        .containsPattern("sources.b.*did you mean \"window\"");
    Files.writeString(config(), yaml.replace("interval", "timeout").replace("windw", "window"));
    assertThat(run("check").err)
        .hasLineCount(4)
        .containsPattern("sinks.c.body.*did you mean \"payload\"")
        .containsPattern("sinks.d.url.*#\\{entity_id}")
        .containsPattern("sinks.e.url.*#\\{")
        .containsPattern("sinks.f.command.*#\\{entity_id}");
  }

  @Test
  void checkTriesASourceOrASink() throws IOException {
    Files.writeString(
        config(),
        "sources: {s: {type: http}}\nsinks: {out: {type: command, command: [echo, '#root.entity_id']}}");
    input = Client.event("k1", 1);

    assertThat(run("check", "--source", "s", "--request", "-").out).contains("202", "k1");
    assertThat(run("check", "--sink", "out", "--event", "-").out).contains("echo", "k1");
    assertThat(run("check", "--source", "s").err).contains("--request");
    input = "{}";
    assertThat(run("check", "--source", "s", "--request", "-"))
        .matches(result -> result.code == 1 && result.out.contains("event_type is missing"));
  }

  @Test
  void everyCommandHasHelpAndATypoGetsASuggestion() {
    List<String> commands =
        Pattern.compile("(?m)^  ([a-z]+) ")
            .matcher(run("--help").out)
            .results()
            .map(found -> found.group(1))
            .toList();

    assertThat(commands)
        .hasSizeGreaterThanOrEqualTo(19)
        .allSatisfy(
            command ->
                assertThat(run(command, "--help").out)
                    .startsWith("Usage: lull " + command)
                    .contains("--config"));
    assertThat(run("google", "auth", "--help").out).startsWith("Usage: lull google auth");
    assertThat(run("pendng"))
        .matches(result -> result.code == 2 && result.err.contains("lull pending"));
  }

  @Test
  void simulatePrintsEnvelopesAtTheirReleaseTimes() throws IOException {
    Files.writeString(config(), CONFIG);
    input = RECORDING;

    Result result = run("simulate", "--source", "github", "-");

    assertThat(result.out)
        .hasLineCount(1)
        .contains(json("'created_at':'1970-01-01T00:00:15Z'"), json("'coalesced_count':2"));
    assertThat(result.err).containsPattern("doors +5 +1 +1 +1 +0 +0 +0");
    input = "\ufeff[" + RECORDING.strip().replace("\n", ",\r\n") + "]";
    assertThat(run("simulate", "--source", "github", "-").err).isEqualTo(result.err);
    input = RECORDING + json("{'event_type':'door'}");
    assertThat(run("simulate", "--source", "github", "-").err)
        .contains("event 6: occurred_at is missing");
  }

  @Test
  void simulateDropsAndRedactsInASourceAndInItsStage() throws IOException {
    Files.writeString(
        config(),
        """
        sources:
          app: {type: http, drop_when: entity_id == 'a', redact: data.card}
          late:
            type: stage
            from: app
            drop_when: entity_id == 'b'
            redact: data.name
            watch: {name: w, match: e, strategy: timeout, window: 1s, release_as: overdue}
        """);
    String event = "{'event_type':'e','entity_id':'%s','occurred_at':1,'data':{'card':1,'name':2}}";
    input = Stream.of("a", "b", "c").map(entity -> json(event, entity)).collect(joining());

    assertThat(run("simulate", "--source", "app", "-").out.lines().map(Json::trusted))
        .map(it -> it.at("event_type").asText() + " " + it.at("entity_id").asText() + it.at("data"))
        .containsExactly(json("e b{'name':2}"), json("e c{'name':2}"), "overdue c{}");
  }

  @Test
  void simulateRefusesAMisspeltKeyAsCheckDoes() throws IOException {
    Files.writeString(config(), CONFIG.replace("coalesce", "coalese"));
    assertThat(run("simulate", "--source", "github", "-").err)
        .contains("coalese: unknown key", "coalesce");

    Files.writeString(config(), CONFIG + "default: {emit: both}");
    assertThat(run("simulate", "--source", "github", "-").err).contains("default: unknown key");
  }

  @Test
  void simulateDrawsATimeline() throws IOException {
    Files.writeString(config(), CONFIG);
    input = RECORDING;

    assertThat(run("simulate", "--source", "github", "--timeline", "-").out)
        .startsWith(
            """
            front (rule doors): 5 in, 1 out
              in      A     B                         A  A                           .
              window  [---------------------x         [--------------]
              out                                                    ^
                      1970-01-01T00:00:00Z                                        +20s
              values  A = "open", B = "shut"
              ^ at +15s: "open", 2 events
            """);
  }

  @Test
  void aTimelineThatIsCutShortSaysSo() throws IOException {
    Files.writeString(config(), CONFIG);
    input = (RECORDING.lines().findFirst().orElseThrow() + "\n").repeat(6000);

    assertThat(run("simulate", "--source", "github", "--timeline", "-").out)
        .startsWith("front (rule doors): only the first 5000 in, and 0 out until then");
  }

  @Test
  void withNoGatewayAClientSaysSo() throws IOException {
    Files.writeString(
        config(), "server: {port: " + Ports.free() + "}\ndatabase: {db_path: " + folder + "}");

    assertThat(run("status"))
        .matches(
            result ->
                result.code == 1 && result.err.startsWith("lull: no gateway at http://127.0.0.1:"));
    assertThat(run("sql", "SELECT 1").err).contains("no embedded database is running");
  }

  @Test
  void anOperatorFollowsAnEventFromSendToDeadLetter() throws IOException {
    try (TestGateway gateway = start()) {
      assertThat(
              run(
                      "send",
                      "--source",
                      "github",
                      "--type",
                      "door",
                      "--entity",
                      "a\u001b[2J",
                      "--data",
                      json("{'v':1}"))
                  .out)
          .startsWith("Accepted 1,");
      input = json("{'event_type':'door','entity_id':'b'} {'event_type':'door'}");
      assertThat(run("send", "--source", "github", "-").out)
          .contains("rejected 1", "gave null", "Note: ");
      assertThat(run("send", "--source", "github", "--id", "1", "-").err)
          .contains("not with a file");
      gateway.post("/ingest/github", "{}");
      gateway.post("/ingest/gitlub", "{}");
      assertThat(run("refused").out).contains("github  POST    401", "there is no source");
      assertThat(run("refused", "--source", "github").out).hasLineCount(2);
      assertThat(run("rejected").out).contains("gave null");
      assertThat(run("pending").out).contains("CLOSES IN", "doors  a [2J").doesNotContain("\u001b");
      assertThat(run("cancel").err).contains("--all");
      assertThat(run("cancel", "--rule", "doors", "--dry-run").out)
          .isEqualTo("That would take 2 windows.\n");
      assertThat(run("cancel", "--key", "b").out).isEqualTo("Cancelled 1 window.\n");
      assertThat(run("flush", "--all", "--json").out).isEqualTo(json("{'count':1}\n"));

      assertThat(JsonReader.parse(run("events", "--json", "--since", "1h").out))
          .isEqualTo(Json.of(gateway.events("")));
      assertThat(run("tail", "--after", "0", "-n", "1", "--json").out)
          .isEqualTo(gateway.events("").get(0) + "\n");
      Wait.until(() -> assertThat(run("dead").out).contains("exit code 1"));
      assertThat(run("events", "1").out).containsPattern("out +dead +1").contains("FAILED AT");
      assertThat(run("sink", "pause", "out").code).isZero();
      assertThat(run("retry", "--sink", "out", "1").out).isEqualTo("Queued 1 dead letter.\n");
      Wait.until(() -> assertThat(run("status").out).containsPattern("out +command +paused +1 "));
      run("sink", "resume", "out");
      Wait.until(
          () ->
              assertThat(run("discard", "--sink", "out", "--all").out)
                  .isEqualTo("Discarded 1 dead letter.\n"));
      assertThat(run("replay", "--sink", "out", "--from-id", "1").out)
          .isEqualTo("Replaying events 1 to 1 to out.\n");
      assertThat(run("why", "b").out).containsPattern("github +doors +cancelled");
      assertThat(run("why", "--event-id", "b").out).contains("no record");
      assertThat(run("erase", "--source", "github", "--entity", "b", "--dry-run").out)
          .startsWith("WOULD REMOVE");
      assertThat(run("erase", "--source", "github", "--entity", "b").out).startsWith("REMOVED");
      assertThat(run("why", "b").out).contains("no record");
      run(
          "send",
          "--source",
          "github",
          "--type",
          "door",
          "--entity",
          "c",
          "--data",
          json("{'v':1}"));
      gateway.quarantine("c");
      assertThat(run("status").out).contains("Quarantined windows: 1.");
      assertThat(gateway.metric("lull_quarantined_windows{rule=\"doors\",source=\"github\"}"))
          .isOne();
      assertThat(run("quarantine").out).contains("out of memory");
      assertThat(run("quarantine", "discard", "--all").out).isEqualTo("Discarded 1 window.\n");
      assertThat(run("reload").out).isEqualTo("Reloaded: no source or sink changed.\n");
      assertThat(run("sink", "delete", "out").err)
          .contains("take it out of the configuration first");
    }
  }

  @Test
  void sqlOnlyReadsAndNotForLong() throws IOException {
    try (TestGateway gateway = start()) {
      assertThat(
              run(
                      "sql",
                      "--json",
                      "SELECT 1.50 AS n, 'a;b' AS t, NULL AS z, '{\"b\": 1, \"a\": 2}'::json AS j, true AS b;")
                  .out)
          .isEqualTo(json("[{'n':1.50,'t':'a;b','z':null,'j':{'b':1,'a':2},'b':true}]\n"));
      assertThat(run("sql", "SELECT name FROM sources").out).isEqualTo("name\ngithub\n");
      assertThat(run("sql", "DELETE FROM sources").err).contains("read-only");
      assertThat(run("sql", "COMMIT; DELETE FROM sources").err).contains("one statement");
      assertThat(run("sql", "--timeout", "50ms", "SELECT pg_sleep(60)").err)
          .contains("statement timeout");
      assertThat(run("sql", "--url").out).isEqualTo(gateway.database().postgresUrl() + "\n");
    }
  }

  private TestGateway start() throws IOException {
    String yaml = CONFIG.replace("5s", "1h");
    TestGateway gateway =
        TestGateway.start(TestPostgres.newDatabase(), yaml, Map.of("NOT_SET_FOR_CLIENTS", "s"));
    Files.writeString(config(), TestGateway.complete(yaml, gateway.port(), gateway.database()));
    return gateway;
  }

  private Path config() {
    return folder.resolve("lull.yaml");
  }

  private Result run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            Map.of("LULL_CONFIG", config().toString()));
    return new Result(Main.run(terminal, arguments), out.toString(), err.toString());
  }
}
