package dev.lull.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** What {@code bench/fuzz} has Jazzer call. */
public final class Fuzzer {

  private static Parser parser;

  private Fuzzer() {}

  /** Writes each parser's seeds into a folder of its name. */
  public static void main(String[] arguments) throws IOException {
    for (Parser each : Parser.values()) {
      Path corpus = Files.createDirectories(Path.of(arguments[0], Text.word(each)));
      for (int i = 0; i < each.seeds.size(); i++) {
        Files.writeString(corpus.resolve("seed-" + i), each.seeds.get(i));
      }
    }
  }

  public static void fuzzerInitialize(String[] arguments) {
    parser = Parser.valueOf(arguments[0].toUpperCase(Locale.ROOT));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    parser.read(new String(input, UTF_8));
  }
}
