package dev.lull.app.cli;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.ConfigFile;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(description = "Write a commented starter configuration.")
final class InitCommand extends Subcommand {

  @Override
  public void run() {
    Path path = configPath();
    if (Files.exists(path)) {
      throw new InvalidInputException(path + " exists already, and was left as it is");
    }
    try {
      Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
      Files.writeString(path, ConfigFile.starter(Map.of()).text(), StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw new InvalidInputException("cannot write " + path + ": " + e);
    }
    out().println("Wrote " + path);
  }
}
