package dev.lull.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.JarGateway;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar as a service manager runs it. */
class SignalsIT {

  @TempDir Path folder;

  @Test
  void terminatingIsACleanExit() throws IOException {
    try (JarGateway gateway = new JarGateway(folder)) {
      gateway.configure("sources: {s: {type: http}}", TestPostgres.newDatabase()).start();

      gateway.program().signal("TERM");

      assertThat(gateway.program().awaitExit()).as(gateway.program().output()).isZero();
    }
  }
}
