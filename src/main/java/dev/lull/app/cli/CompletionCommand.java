package dev.lull.app.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(description = "Print the completion script for bash and zsh: source <(lull completion).")
final class CompletionCommand extends Subcommand {

  @Override
  public void run() {
    out().print(AutoComplete.bash("lull", Main.commandLine(terminal(), name -> true)));
  }
}
