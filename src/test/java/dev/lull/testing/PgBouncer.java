package dev.lull.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.config.DatabaseAddress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A real PgBouncer in transaction mode, which gives each transaction the next session. */
public final class PgBouncer implements AutoCloseable {

  private final int port = Ports.free();
  private final Program program;

  public PgBouncer(Path folder, DatabaseAddress database) throws IOException {
    String pgbouncer = Program.require("pgbouncer");
    URI server = URI.create("tcp://" + database);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Files.writeString(
        folder.resolve("pgbouncer.ini"),
        """
        [databases]
        pooled = host=%s port=%d dbname=%s user=%s password=%s
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = any
        pool_mode = transaction
        server_round_robin = 1
        default_pool_size = 6
        ignore_startup_parameters = extra_float_digits
        %s
        """
            .formatted(
                server.getHost(),
                server.getPort(),
                server.getPath().substring(1),
                database.user(),
                database.password(),
                port,
                System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    program = new Program(folder, pgbouncer, "pgbouncer.ini");
    Wait.until(() -> assertThat(program.output()).contains("process up"));
  }

  public DatabaseAddress address() {
    return new DatabaseAddress("127.0.0.1:" + port + "/pooled", "any", "any");
  }

  @Override
  public void close() {
    program.close();
  }
}
