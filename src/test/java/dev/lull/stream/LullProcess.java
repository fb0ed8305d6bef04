package dev.lull.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Program;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The packaged jar as a process, in a new folder and so with no local state. */
final class LullProcess extends Client implements AutoCloseable {

  final Program program;

  /** Takes a configuration that has no server section. */
  LullProcess(Path parent, String command, String yaml) {
    super(Ports.free());
    try {
      Path folder = Files.createTempDirectory(parent, command);
      Files.writeString(folder.resolve("lull.yaml"), yaml + "\nserver: {port: " + port() + "}\n");
      String jar = Path.of("target", "lull.jar").toAbsolutePath().toString();
      // A killed process leaves behind the native library that RocksDB unpacks.
      String temporary = "-Djava.io.tmpdir=" + folder;
      program =
          new Program(
              folder,
              Map.of(),
              List.of(Jvm.JAVA, "-Xmx512m", temporary, "-jar", jar, command, "-c", "lull.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  LullProcess awaitHealthy() {
    Wait.until(
        Duration.ofMinutes(3),
        () -> assertThat(get("/healthcheck").status()).as(program::output).isEqualTo(200));
    return this;
  }

  /** The sum of the series whose names, with their labels, start so. */
  double sum(String start) {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  @Override
  public void close() {
    program.close();
  }
}
