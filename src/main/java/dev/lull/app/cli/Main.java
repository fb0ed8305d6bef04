package dev.lull.app.cli;

import dev.lull.app.admin.Installation;
import dev.lull.support.config.ConfigException;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
    name = "lull",
    description =
        "Folds bursts of webhooks into single events, and delivers them. With no command, it serves.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class)
public final class Main {

  private static final Map<String, Supplier<Subcommand>> COMMANDS = new LinkedHashMap<>();

  static {
    COMMANDS.put("serve", ServeCommand::new);
    COMMANDS.put("stream", StreamCommand::new);
    COMMANDS.put("init", InitCommand::new);
    COMMANDS.put("check", CheckCommand::new);
    COMMANDS.put("schema", SchemaCommand::new);
    COMMANDS.put("preset", PresetCommand::new);
    COMMANDS.put("simulate", SimulateCommand::new);
    COMMANDS.put("sql", SqlCommand::new);
    COMMANDS.put("copy", CopyCommand::new);
    COMMANDS.put("backup", BackupCommand::new);
    COMMANDS.put("restore", RestoreCommand::new);
    COMMANDS.put("status", StatusCommand::new);
    COMMANDS.put("reload", ReloadCommand::new);
    COMMANDS.put("send", SendCommand::new);
    COMMANDS.put("why", WhyCommand::new);
    COMMANDS.put("pending", PendingCommand::new);
    COMMANDS.put("flush", CloseCommand.Flush::new);
    COMMANDS.put("cancel", CloseCommand.Cancel::new);
    COMMANDS.put("quarantine", QuarantineCommand::new);
    COMMANDS.put("watches", WatchesCommand::new);
    COMMANDS.put("events", EventsCommand::new);
    COMMANDS.put("tail", TailCommand::new);
    COMMANDS.put("rejected", RejectedCommand::new);
    COMMANDS.put("refused", RefusedCommand::new);
    COMMANDS.put("dead", DeadCommand::new);
    COMMANDS.put("retry", DeadLetterCommand.Retry::new);
    COMMANDS.put("discard", DeadLetterCommand.Discard::new);
    COMMANDS.put("skip", SkipCommand::new);
    COMMANDS.put("replay", ReplayCommand::new);
    COMMANDS.put("source", SourceCommand::new);
    COMMANDS.put("erase", EraseCommand::new);
    COMMANDS.put("audit", AuditCommand::new);
    COMMANDS.put("sink", SinkCommand::new);
    COMMANDS.put("google", GoogleCommand::new);
    COMMANDS.put("completion", CompletionCommand::new);
  }

  private Main() {}

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Lull " + Installation.version()};
    }
  }

  public static void main(String[] arguments) {
    System.exit(run(Terminal.ofProcess(), arguments));
  }

  /** Runs a command line, and returns its exit code. */
  public static int run(Terminal terminal, String... written) {
    List<String> arguments = commandFirst(List.of(written));
    // Only the named command is registered, since inspecting all would slow a short command.
    String first = arguments.get(0);
    int code =
        commandLine(terminal, name -> name.equals(first) || !COMMANDS.containsKey(first))
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((failure, all) -> misused(failure, terminal))
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure, terminal))
            .execute(arguments.toArray(String[]::new));
    terminal.out().flush();
    return code;
  }

  /** The parser, with those commands whose names are wanted. */
  static CommandLine commandLine(Terminal terminal, Predicate<String> wanted) {
    CommandLine line = new CommandLine(new Main());
    COMMANDS.forEach(
        (name, command) -> {
          if (wanted.test(name)) {
            line.addSubcommand(name, command.get().on(terminal));
          }
        });
    return line;
  }

  /** Lets {@code --config} stand before the command, and no command mean serve. */
  private static List<String> commandFirst(List<String> written) {
    List<String> arguments = new ArrayList<>(written);
    String first = arguments.isEmpty() ? "" : arguments.get(0);
    int leading = first.matches("--config|-c") ? 2 : first.startsWith("--config=") ? 1 : 0;
    if (arguments.size() <= leading) {
      arguments.add(0, "serve");
    } else {
      arguments.add(0, arguments.remove(leading));
    }
    return arguments;
  }

  private static int misused(ParameterException failure, Terminal terminal) {
    terminal.err().println("lull: " + failure.getMessage());
    UnmatchedArgumentException.printSuggestions(failure, terminal.err());
    terminal
        .err()
        .println(
            "See \"" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help\".");
    return 2;
  }

  private static int failed(Exception failure, Terminal terminal) throws Exception {
    if (!(failure instanceof ConfigException
        || failure instanceof InvalidInputException
        || failure instanceof DatabaseException)) {
      throw failure;
    }
    terminal.out().flush();
    terminal.err().println("lull: " + failure.getMessage());
    return 1;
  }
}
