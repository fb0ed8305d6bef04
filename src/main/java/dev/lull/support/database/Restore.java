package dev.lull.support.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.flywaydb.core.api.FlywayException;
import org.postgresql.copy.CopyIn;
import org.springframework.dao.DataAccessException;

/** A backup that has been checked from end to end, and that can be read into a database. */
public final class Restore {

  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAX_MANIFEST_BYTES = 1 << 20;

  private final Path file;
  private final BackupManifest manifest;

  private Restore(Path file, BackupManifest manifest) {
    this.file = file;
    this.manifest = manifest;
  }

  /** Reads the whole file, and refuses it if any part is missing or damaged. */
  public static Restore of(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new InvalidInputException("there is no file " + file);
    }
    try (ZipFile zip = new ZipFile(file.toFile())) {
      verify(zip, BackupManifest.ENTRY);
      byte[] text = open(zip, BackupManifest.ENTRY).readNBytes(MAX_MANIFEST_BYTES);
      BackupManifest manifest = BackupManifest.of(JsonReader.parse(new String(text, UTF_8)));
      for (String table : manifest.rows().keySet()) {
        verify(zip, BackupManifest.entryOf(table));
      }
      return new Restore(file, manifest);
    } catch (IOException | InvalidInputException | DateTimeException | IllegalArgumentException e) {
      throw new InvalidInputException(
          "%s is cut short, damaged, unreadable or no backup of Lull's (%s); nothing was restored"
              .formatted(file, e.getMessage()));
    }
  }

  public BackupManifest manifest() {
    return manifest;
  }

  /**
   * Creates the tables as the backup's release had them, loads them, and upgrades them to this
   * release. That is one transaction, so a failure leaves the database as it was.
   *
   * @param progress is told of each further number of rows
   * @return the backup's tables that are not Lull's, and so were left out
   */
  public List<String> into(DatabaseAddress address, LongConsumer progress) {
    try (ZipFile zip = new ZipFile(file.toFile());
        Connection connection = Connector.forMigrations(address)) {
      Migrations migrations = Migrations.begin(connection, address);
      if (migrations.schema().hasTables(connection)) {
        throw new InvalidInputException(
            "a gateway has used this database; restore into an empty one, or an empty db_path");
      }
      if (!migrations.has(manifest.version())) {
        throw new InvalidInputException(
            file + " is from a newer Lull; restore it with that release or a later one");
      }
      migrations.upTo(manifest.version());
      Tables tables = new Tables(connection);
      List<String> own = tables.names();
      tables.beginLoading();
      for (String table : own) {
        load(open(zip, BackupManifest.entryOf(table)), tables.load(table), progress);
      }
      tables.endLoading(manifest.sequences());
      migrations.upToLatest();
      Incarnation.markAsRestored(Sql.within(connection));
      connection.commit();
      return manifest.rows().keySet().stream().filter(table -> !own.contains(table)).toList();
    } catch (SQLException | DataAccessException | FlywayException | IOException e) {
      throw new DatabaseException("nothing was restored", e);
    }
  }

  private static void load(InputStream rows, CopyIn copy, LongConsumer progress)
      throws IOException, SQLException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int length = rows.read(buffer); length >= 0; length = rows.read(buffer)) {
      copy.writeToCopy(buffer, 0, length);
      progress.accept(IntStream.range(0, length).filter(i -> buffer[i] == '\n').count());
    }
    copy.endCopy();
  }

  /** {@link ZipFile} itself does not compare checksums. */
  private static void verify(ZipFile zip, String name) throws IOException {
    try (CheckedInputStream content = new CheckedInputStream(open(zip, name), new CRC32())) {
      content.transferTo(OutputStream.nullOutputStream());
      if (content.getChecksum().getValue() != zip.getEntry(name).getCrc()) {
        throw new ZipException("the checksum of " + name + " is wrong");
      }
    }
  }

  /** The stream is closed with the file. */
  private static InputStream open(ZipFile zip, String name) throws IOException {
    ZipEntry entry = zip.getEntry(name);
    if (entry == null) {
      throw new ZipException(name + " is missing");
    }
    return zip.getInputStream(entry);
  }
}
