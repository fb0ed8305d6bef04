package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code .env} file. Other programs share it, so a line that cannot be read is an error only when
 * its name is asked for.
 */
final class DotEnv {

  private static final Pattern ENTRY =
      Pattern.compile(
          """
          (?mx) ^\\h*+ (?:export\\h++)? (?<name>[A-Za-z_][\\w.-]*+) \\h*+
          (?: = (?: \\h*+ (?: '(?<single>[^']*+)' | "(?<double>(?:[^"\\\\]++|\\\\.)*+)" ) \\h*+ (?:\\#.*)?
                  | (?!\\h*+["']) (?<bare>.*) )
            | (?<unreadable>.+) )$
          """);
  private static final Pattern ESCAPE = Pattern.compile("\\\\([nrt\"\\\\])");

  private final Map<String, String> environment;
  private final Map<String, String> values = new HashMap<>();
  private final Map<String, InvalidInputException> faults = new HashMap<>();
  private long size;

  private DotEnv(Map<String, String> environment) {
    this.environment = environment;
  }

  static DotEnv read(Path path, Map<String, String> environment) {
    DotEnv file = new DotEnv(environment);
    // Python projects often have a folder of this name.
    if (Files.exists(path) && !Files.isDirectory(path)) {
      Matcher entry = ENTRY.matcher(SmallFiles.text(path).replace("\r\n", "\n"));
      while (entry.find()) {
        file.add(entry, path);
      }
    }
    return file;
  }

  @Nullable String find(String name) {
    if (faults.containsKey(name)) {
      throw faults.get(name);
    }
    return values.get(name);
  }

  private void add(Matcher entry, Path path) {
    String name = entry.group("name");
    try {
      String value = value(entry);
      size += value.length();
      values.put(name, value);
      faults.remove(name);
    } catch (InvalidInputException e) {
      faults.put(name, e.at(name + " in " + path));
    }
    if (size > SmallFiles.MAX_BYTES) {
      throw new InvalidInputException(path + ": expands to more than " + SmallFiles.MAX_SIZE);
    }
  }

  private String value(Matcher entry) {
    if (entry.group("unreadable") != null) {
      throw new InvalidInputException("write it as NAME=value, and close any quote");
    }
    if (entry.group("single") != null) {
      return entry.group("single");
    }
    String text =
        entry.group("bare") != null
            ? entry.group("bare").replaceFirst("\\h#.*", "").strip()
            : ESCAPE
                .matcher(entry.group("double"))
                .replaceAll(escape -> Matcher.quoteReplacement(escape.group().translateEscapes()));
    return Variables.expandBraced(
        text, name -> environment.containsKey(name) ? environment.get(name) : find(name));
  }
}
