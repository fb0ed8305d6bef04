package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The text of a configuration, and what its variables refer to.
 *
 * @param folder where {@code .env} and {@code ${file:}} are looked for; null if they may not be
 */
public record ConfigFile(
    String name, String text, Map<String, String> environment, @Nullable Path folder) {

  public static final Path DEFAULT_PATH = Path.of("config", "lull.yaml");
  public static final String STARTER_NAME = "the built-in starter configuration";

  private static final Path WORKING_DIRECTORY = Path.of("");

  /** Text whose variables can read no file, such as rules that were sent to the playground. */
  public ConfigFile(String name, String text, Map<String, String> environment) {
    this(name, text, environment, null);
  }

  public static ConfigFile read(Path path, Map<String, String> environment) {
    if (Files.notExists(path)) {
      throw new ConfigException(path + ": no such file; \"lull init\" writes a starter");
    }
    try {
      return new ConfigFile(path.toString(), SmallFiles.text(path), environment, WORKING_DIRECTORY);
    } catch (InvalidInputException e) {
      throw new ConfigException(String.valueOf(e.getMessage()));
    }
  }

  public static ConfigFile starter(Map<String, String> environment) {
    String text = Text.resource("/starter/lull.yaml").orElseThrow();
    return new ConfigFile(STARTER_NAME, text, environment, WORKING_DIRECTORY);
  }

  /** A variable of this environment, or else of the working directory's {@code .env}. */
  public static Optional<String> variable(String name, Map<String, String> environment) {
    return Optional.ofNullable(new Variables(environment, WORKING_DIRECTORY).find(name));
  }

  /** Reads the text afresh, and with it {@code .env} and the files that values name. */
  public Setting root() {
    return new Setting(new Document(this), "", 1, Yaml.parse(this));
  }

  ConfigException error(int line, String message) {
    return new ConfigException(name + ":" + line + ": " + message);
  }

  @Override
  public String toString() {
    return name;
  }
}
