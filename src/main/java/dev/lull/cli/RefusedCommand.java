package dev.lull.cli;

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
        new Table("AT", "SOURCE", "METHOD", "STATUS", "BODY", "REASON"),
        refusal ->
            new Object[] {
              Table.time(refusal.at("at")),
              refusal.at("source"),
              refusal.at("method"),
              refusal.at("status"),
              refusal.at("body"),
              refusal.at("reason")
            },
        "No refused requests.");
  }
}
