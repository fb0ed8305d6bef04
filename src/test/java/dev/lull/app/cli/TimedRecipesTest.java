package dev.lull.app.cli;

import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The recipes that are about hours and days. Each runs through {@code lull simulate}, and what that
 * releases through {@code lull check --sink}. The first of January 2027 is a Friday.
 */
class TimedRecipesTest {

  @Test
  void aCronJobsHeartbeat() {
    assertThat(
            sent(
                "cron-heartbeat",
                "jobs",
                "pager",
                "01T01:10 backup.done db {}",
                "02T01:59 backup.done db {}",
                "02T09:00 backup.done files {}"))
        .startsWith(
            "02T02:00 {'text':'The files backup has not reported'}",
            "02T09:00 {'text':'The files backup ran again'}")
        .contains("03T02:00 {'text':'The db backup has not reported'}")
        .hasSize(4);
  }

  @Test
  void aSensorThatWentQuiet() {
    assertThat(
            sent(
                "quiet-sensor",
                "sensors",
                "chat",
                "01T10:00 sensor.reading hall {'battery':9}",
                "01T10:29 sensor.reading hall {'battery':2}",
                "01T12:00 sensor.reading hall {'battery':99}"))
        .startsWith(
            "01T10:59 {'text':'hall is quiet; its battery was at 2%'}",
            "01T12:00 {'text':'hall is back; its battery was at 99%'}");
  }

  @Test
  void escalation() {
    String page = " {'text':'Unanswered since 11:00: Disk'}";

    assertThat(
            sent(
                "escalation",
                "alerts",
                "manager",
                "01T10:00 alert.fired a {'title':'Disk'}",
                "01T10:00 alert.fired b {}",
                "01T10:09 alert.acked b {}",
                "01T10:45 alert.resolved a {}"))
        .containsExactly("01T10:10" + page, "01T10:40" + page);
  }

  @Test
  void repeatedFailures() {
    String[] failures =
        Collections.nCopies(9, "01T10:00 login.failed ann {'ip':'10.0.0.7'}")
            .toArray(String[]::new);

    assertThat(sent("repeated-failures", "app", "chat", failures))
        .containsExactly("01T10:00 {'text':'5 logins from 10.0.0.7 failed within a minute'}");
  }

  @Test
  void anHourlySummary() {
    assertThat(
            sent(
                "hourly-summary",
                "sensors",
                "archive",
                "01T10:05 sensor.reading roof {'celsius':-1.5}",
                "01T10:59 sensor.reading roof {'celsius':4.5}"))
        .containsExactly(
            "01T11:00 {'sensor':'roof','celsius':{'low':-1.5,'high':4.5,'mean':1.5,'frosts':1}}");
  }

  @Test
  void aDigestWithQuietHours() {
    String mention =
        " comment.mentioned doc {'user':'%s','author':'%s','timezone':'Europe/Berlin'}";

    assertThat(
            sent(
                "quiet-hours-digest",
                "app",
                "notify",
                "01T20:56" + mention.formatted("ann", "Zoe"),
                "02T12:00" + mention.formatted("ann", "Max"),
                "02T12:00" + mention.formatted("bob", "Max"),
                "03T12:00 inbox.opened inbox {'user':'bob'}"))
        .containsExactly("04T06:00 {'to':'ann','text':'2 new, from Max, Zoe'}");
  }

  @Test
  void aTimelineDrawsAWatch() {
    String events = recording("01T10:00 sensor.reading hall {}", "01T10:45 sensor.reading hall {}");

    assertThat(run("quiet-sensor", events, "simulate", "--source", "sensors", "--timeline", "-"))
        .startsWith(
            """
            hall (watch quiet sensor): 2 in, 3 out
              in      o                                     o
              fired                            [============]                        [
              out                              ^            ^                        ^
            """);
  }

  /** The day, time and body of each request that the sink would send. */
  private static List<String> sent(String recipe, String source, String sink, String... events) {
    List<String> requests = new ArrayList<>();
    for (String envelope :
        run(recipe, recording(events), "simulate", "--source", source, "-").lines().toList()) {
      String request = run(recipe, envelope, "check", "--sink", sink, "--event", "-");
      String time = Json.trusted(envelope).at("created_at").asText().substring(8, 16);
      request
          .lines()
          .filter(line -> line.startsWith("{"))
          .forEach(body -> requests.add(time + " " + body.replace('"', '\'')));
    }
    return requests;
  }

  /** Each event is a day and time in UTC, a type, an entity and its data. */
  private static String recording(String... events) {
    return Stream.of(events)
        .map(event -> event.replace('\'', '"').split(" ", 4))
        .map(
            words ->
                json(
                    "{'occurred_at':'2027-01-%s:00Z','event_type':'%s','entity_id':'%s','data':%s}\n",
                    (Object[]) words))
        .collect(Collectors.joining());
  }

  private static String run(String recipe, String input, String... arguments) {
    Map<String, String> environment =
        new HashMap<>(Map.of("LULL_CONFIG", "config/examples/" + recipe + ".yaml"));
    Stream.of("JOBS", "SENSORS", "ALERTS", "APP")
        .forEach(name -> environment.put(name + "_TOKEN", "a-long-enough-token"));
    Stream.of("PAGER", "CHAT", "ARCHIVE", "NOTIFY")
        .forEach(name -> environment.put(name + "_URL", "http://127.0.0.1/hook"));
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Main.run(
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            environment),
        arguments);
    assertThat(err.toString()).doesNotContain("lull:");
    return out.toString();
  }
}
