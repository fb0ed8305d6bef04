package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.Client;
import dev.lull.testing.JarGateway;
import dev.lull.testing.Program;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar as a service manager runs it. */
class SignalsIT {

  @TempDir Path folder;

  @Test
  void hangingUpReloadsAndTerminatingIsACleanExit() throws IOException {
    DatabaseAddress database = TestPostgres.newDatabase();
    try (JarGateway gateway = new JarGateway(folder)) {
      Files.writeString(folder.resolve(".env"), "TOKEN=before\n");
      gateway.configure("sources: {s: {type: http, token: $TOKEN}}", database).start();
      Program program = gateway.program();

      Files.writeString(folder.resolve(".env"), "TOKEN=after\n");
      program.signal("HUP");
      Wait.until(() -> assertThat(program.output()).contains("Reloaded: changed sources.s."));

      Files.delete(folder.resolve("config/lull.yaml"));
      program.signal("HUP");
      Wait.until(() -> assertThat(program.output()).contains("Not reloaded", "no such file"));
      gateway.ingest("s?token=after", Client.event("k", 1));

      program.signal("TERM");
      assertThat(program.awaitExit()).as(program.output()).isZero();
    }
  }
}
