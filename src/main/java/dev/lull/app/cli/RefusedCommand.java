package dev.lull.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List the last requests that were refused, newest first.")
final class RefusedCommand extends ListCommand {

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description = "Default: all, and those for none.")
  @Nullable String source;

  @Override
  void run(AdminClient gateway) {
    report(
        list(gateway, AdminClient.path("/api/refused", "source", source)),
        "No refused requests.",
        Column.time("AT", "at"),
        Column.of("SOURCE", "source"),
        Column.of("METHOD", "method"),
        Column.of("STATUS", "status"),
        Column.of("BODY", "body"),
        Column.of("REASON", "reason"));
  }
}
