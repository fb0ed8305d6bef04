package dev.lull.app.cli;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.DatabaseSettings;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command has: a terminal, a configuration file, and help. */
abstract class Subcommand implements Runnable {

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The configuration. Default: LULL_CONFIG, else config/lull.yaml.")
  @Nullable Path config;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private @Nullable Terminal terminal;

  Subcommand on(Terminal used) {
    this.terminal = used;
    return this;
  }

  Terminal terminal() {
    return requireNonNull(terminal);
  }

  PrintWriter out() {
    return terminal().out();
  }

  Optional<String> variable(String name) {
    return ConfigFile.variable(name, terminal().environment()).filter(value -> !value.isEmpty());
  }

  Path configPath() {
    return namedConfig().orElse(ConfigFile.DEFAULT_PATH);
  }

  /** Falls back to the starter file only if no file was named and none is in the usual place. */
  boolean usesStarter() {
    return namedConfig().isEmpty() && !Files.exists(ConfigFile.DEFAULT_PATH);
  }

  ConfigFile configFile() {
    return usesStarter()
        ? ConfigFile.starter(terminal().environment())
        : ConfigFile.read(configPath(), terminal().environment());
  }

  DatabaseSettings databaseSettings() {
    return DatabaseSettings.read(configFile().root().section().section(DatabaseSettings.KEY));
  }

  private Optional<Path> namedConfig() {
    return Optional.ofNullable(config).or(() -> variable("LULL_CONFIG").map(Path::of));
  }
}
