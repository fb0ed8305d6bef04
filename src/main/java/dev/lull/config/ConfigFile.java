package dev.lull.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;

/** The text of a configuration, and the environment that its {@code ${NAME}}s refer to. */
public record ConfigFile(String name, String text, Map<String, String> environment) {

  public static final Path DEFAULT_PATH = Path.of("config", "lull.yaml");
  public static final String STARTER_NAME = "the built-in starter configuration";

  public static ConfigFile read(Path path, Map<String, String> environment) {
    try {
      return new ConfigFile(
          path.toString(), Text.decode(Files.readAllBytes(path), UTF_8), environment);
    } catch (NoSuchFileException e) {
      throw new ConfigException(path + ": no such file; \"lull init\" writes a starter");
    } catch (IOException e) {
      throw new ConfigException(path + ": cannot be read (" + e + ")");
    } catch (InvalidInputException e) {
      throw new ConfigException(path + ": " + e.getMessage());
    }
  }

  public static ConfigFile starter(Map<String, String> environment) {
    try (InputStream in =
        requireNonNull(ConfigFile.class.getResourceAsStream("/starter/lull.yaml"))) {
      return new ConfigFile(STARTER_NAME, new String(in.readAllBytes(), UTF_8), environment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Parses to nodes and not to values, so that text stays text and every value knows its line. */
  public Setting root() {
    try {
      Node node = new Compose(LoadSettings.builder().build()).composeString(text).orElse(null);
      return new Setting(new Document(this), "", 1, node);
    } catch (MarkedYamlEngineException e) {
      int line = e.getProblemMark().map(Mark::getLine).orElse(0) + 1;
      throw error(line, "not valid YAML: " + explain(e, line));
    } catch (YamlEngineException e) {
      throw new ConfigException(name + ": not valid YAML: " + e.getMessage());
    }
  }

  String line(int number) {
    return text.lines().skip(number - 1L).findFirst().orElse("");
  }

  ConfigException error(int line, String message) {
    return new ConfigException(name + ":" + line + ": " + message);
  }

  @Override
  public String toString() {
    return name;
  }

  // The parser's own message quotes the line, which may hold a secret.
  private String explain(MarkedYamlEngineException e, int number) {
    String line = line(number);
    if ((line(Math.max(1, number - 1)) + line).contains("\u00a0")) {
      return "this line or the one before has a no-break space, as text copied from a web page may";
    }
    if (line.matches(".*[:\\[,-] *\\*.*")) {
      return "a value that starts with * needs quotes, as in \"*.updated\"";
    }
    if (line.matches(" *\t.*")) {
      return "indent with spaces, not tabs";
    }
    boolean needsQuotes =
        line.matches(".*: +([!@%`].*|[^\"' ].*: .*|'.*' +\\S.*)|.*[{\\[].*\\$\\{.*");
    return e.getProblem() + (needsQuotes ? "; put the whole value in double quotes" : "");
  }
}
