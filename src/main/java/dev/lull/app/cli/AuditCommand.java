package dev.lull.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List who changed what, newest first.")
final class AuditCommand extends ListCommand {

  @Option(names = "--by", paramLabel = "NAME", description = "Only the acts of this token.")
  @Nullable String by;

  @Option(names = "--action", paramLabel = "NAME", description = "Only these, such as erase.")
  @Nullable String action;

  @Override
  void run(AdminClient gateway) {
    report(
        list(gateway, AdminClient.path("/api/audit", "by", by, "action", action)),
        "No acts are recorded.",
        Column.time("AT", "at"),
        Column.of("BY", "by"),
        Column.of("ACTION", "action"),
        Column.of("COUNT", "count"),
        Column.of("TARGET", "target"));
  }
}
