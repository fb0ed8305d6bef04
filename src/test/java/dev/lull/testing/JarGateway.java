package dev.lull.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.database.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The packaged jar, copied out of the checkout and run as a process in a folder of its own. */
public final class JarGateway extends Client implements AutoCloseable {

  private final Path folder;
  private final List<String> java =
      new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
  private final Map<String, String> environment = new HashMap<>();
  private Program program;

  public JarGateway(Path folder, String... jvmFlags) throws IOException {
    super(Ports.free());
    this.folder = Files.createDirectories(folder);
    Files.copy(Path.of("target", "lull.jar"), folder.resolve("lull.jar"));
    java.addAll(List.of(jvmFlags));
    java.addAll(List.of("-jar", "lull.jar"));
  }

  /** Writes config/lull.yaml, for the embedded database. */
  public JarGateway configure(String yaml) throws IOException {
    return write("%s\nserver: {port: %d, admin_token: %s}\n".formatted(yaml, port(), ADMIN_TOKEN));
  }

  public JarGateway configure(String yaml, DatabaseAddress database) throws IOException {
    return write(TestGateway.complete(yaml, port(), database));
  }

  public JarGateway environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public JarGateway start() {
    launch();
    awaitHealthy();
    return this;
  }

  public void awaitHealthy() {
    Wait.until(
        () -> {
          assertRunning();
          assertThat(get("/healthcheck").status()).isEqualTo(200);
        });
  }

  public void assertRunning() {
    if (!program.isAlive()) {
      throw new IllegalStateException(
          "the gateway ended with " + program.awaitExit() + ":\n" + program.output());
    }
  }

  /** Starts it without waiting. */
  public void launch() {
    program = new Program(folder, environment, java);
  }

  /** Runs one of its commands to the end. */
  public Program run(String... arguments) {
    Program command =
        new Program(
            folder, environment, Stream.concat(java.stream(), Arrays.stream(arguments)).toList());
    command.awaitExit();
    return command;
  }

  public Program program() {
    return program;
  }

  public Path databaseFolder() {
    return folder.resolve("data/postgres");
  }

  @Override
  public void close() {
    if (program != null) {
      program.close();
    }
    // A test that failed after a kill -9 has left its embedded server running.
    if (Files.exists(databaseFolder().resolve("pgdata/postmaster.pid"))) {
      EmbeddedPostgres.start(databaseFolder()).close();
    }
  }

  private JarGateway write(String text) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve("config")).resolve("lull.yaml"), text);
    return this;
  }
}
