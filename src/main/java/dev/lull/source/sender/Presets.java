package dev.lull.source.sender;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Setting;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import dev.lull.support.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The shipped senders. Each is one file of a source's keys, named after its {@code type}. */
public final class Presets {

  /** A preset declares its types with this key, and so may any source. */
  public static final Key<EventTypes> EVENT_TYPES =
      Key.of(
          "event_types",
          Kind.PATTERNS.map(EventTypes::of),
          "Patterns of the types that the source gives. A rule's or sink's pattern that none can match is refused.");

  private static final String SUFFIX = ".yaml";

  private Presets() {}

  public static boolean exists(String name) {
    return name.matches("[a-z0-9_]+")
        && Presets.class.getResource("/presets/" + name + SUFFIX) != null;
  }

  public static String text(String name) {
    if (!exists(name)) {
      throw new InvalidInputException(
          "there is no preset \"" + name + "\"" + Spelling.suggest(name, names()));
    }
    return Text.resource("/presets/" + name + SUFFIX).orElseThrow();
  }

  /** Returns the comment on a preset's first line. */
  public static String summary(String name) {
    return text(name).lines().findFirst().orElseThrow().substring("# ".length());
  }

  static Setting read(String name) {
    return new ConfigFile("the preset " + name, text(name), Map.of()).root();
  }

  /** Lists the presets. It scans the whole jar, so start-up avoids calling it. */
  public static Set<String> names() {
    try {
      return Stream.of(
              new PathMatchingResourcePatternResolver(Presets.class.getClassLoader())
                  .getResources("classpath:presets/*" + SUFFIX))
          .map(file -> requireNonNull(file.getFilename()).replace(SUFFIX, ""))
          .collect(Collectors.toCollection(TreeSet::new));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
