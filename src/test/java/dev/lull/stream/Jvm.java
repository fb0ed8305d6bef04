package dev.lull.stream;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts further processes on the JVM that runs the tests. */
final class Jvm {

  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  static final String CLASS_PATH = System.getProperty("java.class.path");

  private Jvm() {}

  /** The command that runs a class of the tests. */
  static List<String> command(String classPath, Class<?> main, String heap, Object... arguments) {
    return Stream.concat(
            Stream.of(JAVA, heap, "-cp", classPath, main.getName()),
            Stream.of(arguments).map(String::valueOf))
        .toList();
  }
}
