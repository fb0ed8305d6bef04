package dev.lull.app.cli;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static dev.lull.testing.TestPostgres.query;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.Loop;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class BackupTest {

  private static final String CONFIG =
      """
      sources:
        s: {type: http, coalesce: {match: held, strategy: batch, window: 1h, aggregation: collect}}
      sinks:
        inbox: {type: http_pull}
      """;
  private static final String ODD_DATA = "{\"text\":\"é\\u0000\\t\\\\\",\"n\":2.50}";

  @TempDir static Path folder;
  private static Path backup;
  private static DatabaseAddress original;
  private static int acknowledgedBefore;

  /** Each request adds one event to a window and releases another, so the two counts agree. */
  @BeforeAll
  static void backUpUnderLoad() throws IOException {
    backup = folder.resolve("backups/lull.zip");
    AtomicInteger acknowledged = new AtomicInteger();
    String request =
        json("{'event_type':'held','entity_id':'k'}{'event_type':'e','data':%s}", ODD_DATA);
    try (TestGateway gateway = TestGateway.start(CONFIG);
        Loop load =
            new Loop(
                    "load",
                    () -> {
                      gateway.ingest("s", request);
                      acknowledged.incrementAndGet();
                      return Duration.ZERO;
                    })
                .start()) {
      original = gateway.database();
      gateway.sql("CREATE TABLE theirs (id serial); INSERT INTO theirs DEFAULT VALUES");
      Wait.until(() -> assertThat(acknowledged).hasValueGreaterThan(20));
      acknowledgedBefore = acknowledged.get();
      assertThat(lull(original, "backup", backup)).startsWith("0 Wrote ");
    }
  }

  @Test
  void aGatewayGoesOnFromTheMomentOfTheBackup() throws IOException {
    DatabaseAddress target = TestPostgres.newDatabase();

    assertThat(lull(target, "restore", backup))
        .startsWith("0 Restored the backup of ")
        .contains("not Lull's: theirs");

    try (TestGateway gateway = TestGateway.start(target, CONFIG, Map.of())) {
      int count = Integer.parseInt(gateway.sql("SELECT count(*) FROM events").get(0));
      assertThat(count).isGreaterThanOrEqualTo(acknowledgedBefore);
      assertThat(gateway.sql("SELECT DISTINCT data::text FROM events")).containsExactly(ODD_DATA);
      assertThat(each(gateway.items("/pending"), "count")).containsExactly(String.valueOf(count));
      assertThat(gateway.sink("inbox").at("backlog").asLong()).isEqualTo(count);
      assertThat(gateway.admin("GET", "/status", "").json().at("database_change", "kind").asText())
          .isEqualTo("restore");

      gateway.flushAll();
      long lastOriginalId = Long.parseLong(query(original, "SELECT max(id) FROM events").get(0));
      assertThat(gateway.awaitEvents("entity_id=k", 1).get(0).at("id").asLong())
          .isGreaterThan(lastOriginalId);
      assertThat(gateway.admin("GET", "/status", "").json().at("open_windows")).hasToString("0");
    }
  }

  @Test
  void theFileIsItsOwnersAloneAndHasEveryTable() throws IOException {
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
        .isEqualTo("rw-------");
    assertThat(backup.getParent().toFile().list()).containsExactly("lull.zip");
    try (FileSystem zip = FileSystems.newFileSystem(backup)) {
      assertThat(query(original, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
          .filteredOn(table -> !Files.exists(zip.getPath("tables", table)))
          .containsExactly("flyway_schema_history");
    }
  }

  @Test
  void aCutOrDamagedFileIsRefusedAndChangesNothing() throws IOException {
    byte[] whole = Files.readAllBytes(backup);
    byte[] flipped = whole.clone();
    flipped[new String(whole, ISO_8859_1).indexOf("tables/events") + 40] ^= 1;
    DatabaseAddress target = TestPostgres.newDatabase();

    for (byte[] bad :
        List.of(
            flipped,
            Arrays.copyOf(whole, whole.length - 1),
            Arrays.copyOf(whole, whole.length / 2),
            new byte[0])) {
      assertThat(lull(target, "restore", Files.write(folder.resolve("bad"), bad)))
          .startsWith("1 lull: ")
          .contains("damaged", "nothing was restored");
    }
    assertThat(lull(target, "restore", edited("tables/sinks", rows -> rows + "no row\n")))
        .startsWith("1 ")
        .contains("lull: nothing was restored");
    assertThat(
            lull(
                target,
                "restore",
                edited("manifest.json", it -> it.replace("version\":", "version\":9"))))
        .contains("from a newer Lull");
    assertThat(query(target, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
        .isEmpty();
  }

  @Test
  void aDatabaseInUseIsNotOverwrittenAndAFailedBackupKeepsTheLast() throws IOException {
    byte[] before = Files.readAllBytes(backup);

    assertThat(lull(original, "restore", backup)).contains("restore into an empty one");
    assertThat(lull(TestPostgres.newDatabase(), "backup", backup)).contains("no gateway has used");

    assertThat(backup).hasBinaryContent(before);
  }

  private static Path edited(String entry, UnaryOperator<String> edit) throws IOException {
    Path copy = Files.write(folder.resolve("edited.zip"), Files.readAllBytes(backup));
    try (FileSystem zip = FileSystems.newFileSystem(copy)) {
      Files.writeString(zip.getPath(entry), edit.apply(Files.readString(zip.getPath(entry))));
    }
    return copy;
  }

  /** Runs a command, and gives its exit code and all that it printed. */
  private static String lull(DatabaseAddress database, String command, Path file)
      throws IOException {
    Path config =
        Files.writeString(folder.resolve("lull.yaml"), TestGateway.complete(CONFIG, 1, database));
    StringWriter printed = new StringWriter();
    PrintWriter out = new PrintWriter(printed);
    Terminal terminal = new Terminal(InputStream.nullInputStream(), out, out, Map.of());
    int code = Main.run(terminal, command, file.toString(), "--config", config.toString());
    return code + " " + printed;
  }
}
