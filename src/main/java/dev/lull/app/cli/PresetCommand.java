package dev.lull.app.cli;

import dev.lull.source.sender.Presets;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "List the senders that Lull knows, or print one's keys to copy and change.")
final class PresetCommand extends Subcommand {

  @Parameters(arity = "0..1", paramLabel = "NAME", description = "The preset to print.")
  @Nullable String name;

  @Override
  public void run() {
    if (name == null) {
      Presets.names().forEach(each -> out().printf("%-18s %s%n", each, Presets.summary(each)));
    } else {
      String keys = Presets.text(name);
      out().println("# The keys of a source. Put them under its name, and add its credential.");
      out().println("type: http");
      out().print(keys);
    }
  }
}
