package dev.lull.support.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.OwnerOnly;
import dev.lull.support.text.InvalidInputException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.postgresql.copy.CopyOut;
import org.springframework.dao.DataAccessException;

/** Writes one snapshot of a gateway's database to a file, while the gateway may be running. */
public final class Backup {

  private static final int BUFFER_BYTES = 64 << 10;

  private Backup() {}

  /**
   * Replaces the file once the backup is whole and on disk. The database is only read, and not
   * upgraded, so a new release can back up an old one's data.
   *
   * @param progress is told of each further number of rows
   */
  public static BackupManifest write(DatabaseAddress address, Path file, LongConsumer progress) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new InvalidInputException(file + " is a folder or a device; name a file");
    }
    try (Connection connection = Connector.asOperator(address);
        OwnerOnly.PartialFile partial = OwnerOnly.beginWriting(file)) {
      Tables tables = Tables.snapshot(connection, address);
      BackupManifest manifest;
      try (ZipOutputStream zip =
          new ZipOutputStream(new BufferedOutputStream(partial.open(), BUFFER_BYTES))) {
        zip.setLevel(Deflater.BEST_SPEED);
        manifest = writeEntries(tables, zip, progress);
      }
      partial.publish();
      return manifest;
    } catch (SQLException | DataAccessException e) {
      throw new DatabaseException("no backup was written", e);
    } catch (IOException e) {
      throw new InvalidInputException("no backup was written to " + file + ": " + e);
    }
  }

  private static BackupManifest writeEntries(
      Tables tables, ZipOutputStream zip, LongConsumer progress) throws IOException, SQLException {
    Instant takenAt = Instant.now();
    Map<String, Long> rows = new TreeMap<>();
    // Compressing each row on its own would take several times as long.
    OutputStream buffered = new BufferedOutputStream(zip, BUFFER_BYTES);
    for (String table : tables.names()) {
      zip.putNextEntry(new ZipEntry(BackupManifest.entryOf(table)));
      CopyOut copy = tables.read(table);
      for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
        buffered.write(row);
        progress.accept(1);
      }
      buffered.flush();
      rows.put(table, copy.getHandledRowCount());
    }
    BackupManifest manifest =
        new BackupManifest(tables.version(), takenAt, rows, tables.sequences());
    zip.putNextEntry(new ZipEntry(BackupManifest.ENTRY));
    zip.write(manifest.toJson().toString().getBytes(UTF_8));
    return manifest;
  }
}
