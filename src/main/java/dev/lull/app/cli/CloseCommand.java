package dev.lull.app.cli;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Closes the windows that are named, or that fit a filter. */
abstract class CloseCommand extends ClientCommand {

  @Mixin EventFilter.OfWindows filter = new EventFilter.OfWindows();

  @Option(names = "--all", description = "Every open window.")
  boolean all;

  @Option(names = "--dry-run", description = "Only say how many windows match.")
  boolean dryRun;

  @Parameters(paramLabel = "ID", description = "Windows, as \"lull pending\" lists them.")
  List<UUID> ids = new ArrayList<>();

  private final String path;
  private final String verb;

  @Command(description = "Close windows now, and release what they hold.")
  static final class Flush extends CloseCommand {
    Flush() {
      super("/api/pending/flush", "Flushed");
    }
  }

  @Command(description = "Discard windows, and the events that they hold.")
  static final class Cancel extends CloseCommand {
    Cancel() {
      super("/api/pending/cancel", "Cancelled");
    }
  }

  private CloseCommand(String path, String verb) {
    this.path = path;
    this.verb = verb;
  }

  @Override
  void run(AdminClient gateway) {
    boolean filtered = all || !filter.isEmpty();
    if (ids.isEmpty() != filtered) {
      throw new InvalidInputException(
          "name windows by their ids, or by a filter such as --entity, or give --all");
    }
    if (dryRun && !filtered) {
      throw new InvalidInputException("--dry-run goes with a filter, or with --all");
    }
    if (dryRun) {
      Json found = gateway.get(filter.applyTo("/api/pending/count"));
      report(found, "That would take " + counted(found.at("count").asLong(), "window") + ".");
      return;
    }
    long closed = filtered ? closeMatching(gateway) : closeNamed(gateway);
    report(Json.object("count", closed), verb + " " + counted(closed, "window") + ".");
  }

  private long closeMatching(AdminClient gateway) {
    long closed = 0;
    Json after = Json.NULL;
    do {
      Json part = gateway.post(path, Json.object("matching", filter.toJson(), "after", after));
      closed += part.at("count").asLong();
      after = part.at("next");
    } while (!after.isNull());
    return closed;
  }

  private long closeNamed(AdminClient gateway) {
    long closed = gateway.post(path, Json.object("ids", ids)).at("count").asLong();
    if (closed == 0) {
      throw new InvalidInputException("no such window is open; it may have closed meanwhile");
    }
    return closed;
  }
}
