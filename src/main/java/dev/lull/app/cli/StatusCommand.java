package dev.lull.app.cli;

import static java.util.stream.Collectors.joining;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(description = "Show sources, rules and sinks, how much each holds, and what is wrong.")
final class StatusCommand extends ClientCommand {

  private static final int WARNINGS_SHOWN = 3;

  @Override
  void run(AdminClient gateway) {
    Json status = gateway.get("/api/status");
    if (json) {
      out().println(status);
      return;
    }
    out()
        .printf(
            "Lull %s. Nodes: %s. Open windows: %s. Last event: %s.%n%n",
            status.at("version").asText(),
            status.at("nodes"),
            status.at("open_windows"),
            status.at("last_event_id"));
    Json change = status.at("database_change");
    if (!change.isNull()) {
      out()
          .printf(
              "%s: %s%n%n",
              Column.toTheSecond(change.at("noticed_at")), change.at("message").asText());
    }
    if (status.at("quarantined_windows").asLong() > 0) {
      out()
          .printf(
              "Quarantined windows: %s. \"lull quarantine\" lists them.%n%n",
              status.at("quarantined_windows"));
    }
    for (Json stuck : status.at("stuck_windows").elements().toList()) {
      out()
          .printf(
              "Window %s of source %s is stuck: %s%n%n",
              stuck.at("id").asText(), stuck.at("source").asText(), stuck.at("reason").asText());
    }
    List<Json> sources = status.at("sources").elements().toList();
    printRules(sources);
    printWatches(sources);
    sources.forEach(this::printToCopy);
    printFetching(sources.stream().filter(source -> !source.at("fetch").isNull()).toList());
    status.at("abandoned_slots").elements().forEach(this::printAbandonedSlot);
    printSinks(status.at("sinks").elements().toList());
    status.at("unmatched").elements().forEach(this::printUnmatched);
    printDifferences(status);
  }

  private void printAbandonedSlot(Json abandoned) {
    out()
        .printf(
            "The source %1$s is no longer configured, and its replication slot %2$s still holds back WAL at %3$s. \"lull source reset %1$s\" drops it.%n%n",
            abandoned.at("source").asText(),
            abandoned.at("slot", "name").asText(),
            abandoned.at("slot", "server").asText());
  }

  private void printUnmatched(Json unmatched) {
    Json source = unmatched.at("source");
    out()
        .printf(
            "%nThe %s \"%s\"%s has matched nothing yet. %s%n",
            unmatched.at("kind").asText(),
            unmatched.at("name").asText(),
            source.isNull() ? "" : " of " + source.asText(),
            unmatched.at("reason").asText());
  }

  private void printRules(List<Json> sources) {
    Table rules = new Table("SOURCE", "TYPE", "RULE", "SETTINGS", "OPEN");
    for (Json source : sources) {
      List<Json> own = source.at("rules").elements().toList();
      for (Json rule : own.isEmpty() ? List.of(Json.NULL) : own) {
        rules.add(
            source.at("name"),
            source.at("type"),
            rule.at("name"),
            rule.at("description"),
            rule.at("open_windows"));
      }
    }
    rules.print(out(), "No sources.");
    out().println();
  }

  private void printWatches(List<Json> sources) {
    if (sources.stream().allMatch(source -> source.at("watches").elements().findAny().isEmpty())) {
      return;
    }
    Table watches = new Table("SOURCE", "WATCH", "SETTINGS", "WAITING", "FIRED");
    for (Json source : sources) {
      source
          .at("watches")
          .elements()
          .forEach(
              watch ->
                  watches.add(
                      source.at("name"),
                      watch.at("name"),
                      watch.at("description"),
                      watch.at("waiting"),
                      watch.at("fired")));
    }
    watches.print(out(), "No watches.");
    out().println();
  }

  private void printToCopy(Json source) {
    for (Json asked : source.at("to_copy").elements().toList()) {
      out()
          .printf(
              "At %s a sender of %s asked you to copy: %s%n%n",
              Column.toTheSecond(asked.at("at")),
              source.at("name").asText(),
              asked.at("value").asText());
    }
  }

  private void printFetching(List<Json> sources) {
    if (sources.isEmpty()) {
      return;
    }
    report(
        sources,
        "",
        Column.of("SOURCE", "name"),
        Column.of("STATE", "fetch", "state"),
        Column.time("LAST SUCCESS", "fetch", "last_success_at"),
        Column.time("NEXT POLL", "fetch", "next_at"));
    for (Json source : sources) {
      String name = source.at("name").asText();
      Json fetch = source.at("fetch");
      Json slot = fetch.at("slot");
      if (!slot.isNull()) {
        out()
            .printf(
                Locale.ROOT,
                "%n%s is %,d bytes behind, and its slot holds back %,d bytes of WAL.%n",
                name,
                slot.at("lag_bytes").asLong(),
                slot.at("retained_wal_bytes").asLong());
      }
      if (!fetch.at("error").isNull()) {
        printAdvice(
            name + " is failing since " + Column.toTheSecond(fetch.at("failing_since")),
            fetch.at("error"),
            fetch.at("advice"));
      }
      fetch
          .at("warnings")
          .elements()
          .limit(WARNINGS_SHOWN)
          .forEach(
              warning ->
                  printAdvice(
                      name + " warned at " + Column.toTheSecond(warning.at("at")),
                      warning.at("what"),
                      warning.at("advice")));
    }
    out().println();
  }

  private void printAdvice(String about, Json what, Json advice) {
    out().printf("%s: %s%n", about, Text.brief(what.asText(), 1000));
    if (!advice.isNull()) {
      out().printf("  What to do: %s%n", Text.brief(advice.asText(), 1000));
    }
  }

  private void printSinks(List<Json> sinks) {
    report(
        sinks,
        "No sinks.",
        Column.of("SINK", "name"),
        Column.of("TYPE", "type"),
        Column.of("STATE", "state"),
        Column.of("BACKLOG", "backlog"),
        new Column("OLDEST", sink -> age(sink.at("oldest_seconds"))),
        Column.of("DEAD", "dead_letters"),
        Column.time("FAILING SINCE", "failing_since"),
        Column.of("LAST ERROR", "last_error"));
  }

  private void printDifferences(Json status) {
    List<Json> differences = status.at("differences").elements().toList();
    if (differences.isEmpty()) {
      return;
    }
    Map<Json, String> hosts = new HashMap<>();
    status
        .at("live_nodes")
        .elements()
        .forEach(node -> hosts.put(node.at("id"), node.at("host").asText()));
    Table table = new Table("PART", "VERSION", "NODES");
    for (Json difference : differences) {
      for (Json version : difference.at("versions").elements().toList()) {
        table.add(
            difference.at("part"),
            version.at("fingerprint").or(Json.of("absent")),
            version
                .at("nodes")
                .elements()
                .map(id -> hosts.get(id) + " (" + id.asText().substring(0, 8) + ")")
                .collect(joining(", ")));
      }
    }
    out().printf("%nThe nodes differ. Give them the same file and secrets, and reload each.%n");
    table.print(out(), "");
  }

  private static String age(Json seconds) {
    return Times.format(Duration.ofSeconds(Math.round(Double.parseDouble(seconds.asText()))));
  }
}
