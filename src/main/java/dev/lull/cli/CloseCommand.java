package dev.lull.cli;

import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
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

  @Parameters(paramLabel = "ID", description = "Windows, as \"lull pending\" lists them.")
  List<UUID> ids = new ArrayList<>();

  private final String path;
  private final String verb;
  private long closed;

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
    if (filtered) {
      gateway.forEachPage(
          filter.path(),
          Long.MAX_VALUE,
          windows -> close(gateway, windows.stream().map(window -> window.at("id")).toList()));
    } else {
      close(gateway, ids);
      if (closed == 0) {
        throw new InvalidInputException("no such window is open; it may have closed meanwhile");
      }
    }
    report(
        Json.object("count", closed),
        verb + " " + closed + (closed == 1 ? " window." : " windows."));
  }

  private void close(AdminClient gateway, List<?> windows) {
    closed += gateway.post(path, Json.object("ids", windows)).at("count").asLong();
  }
}
