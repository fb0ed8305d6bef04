package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.Query;
import dev.lull.source.google.drive.DriveCursor.LogPosition;
import dev.lull.source.google.drive.DriveCursor.Stage;
import dev.lull.source.google.drive.DriveSource.Bootstrap;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists all the files of one change log, for a baseline or after a lost token. It holds a page at a
 * time, and goes on from its last page after a restart.
 */
final class Listing {

  private final DriveSource source;
  private final GoogleApi api;
  private final Progress progress;
  private final DriveCursor cursor;
  private final String drive;

  Listing(DriveSource source, GoogleApi api, Progress progress, DriveCursor cursor, String drive) {
    this.source = source;
    this.api = api;
    this.progress = progress;
    this.cursor = cursor;
    this.drive = drive;
  }

  /** Completes the listing, if one is under way. */
  void finish() {
    while (stage() == Stage.BASELINE || stage() == Stage.RELISTING) {
      listPage(cursor.of(drive));
      progress.commit();
    }
    if (stage() == Stage.SWEEPING) {
      LogPosition position = cursor.of(drive);
      new Sweep(progress, FileSnapshot.PREFIX, (key, stored) -> sweep(key, stored, position))
          .finish();
      cursor.move(drive, position.at(Stage.CURRENT, position.token(), ""));
    }
  }

  private Stage stage() {
    return cursor.of(drive).stage();
  }

  private void listPage(LogPosition position) {
    Json page;
    try {
      page = api.get(query(position.page()));
    } catch (ApiException e) {
      // A listing's page token lasts only some hours.
      if (e.refusesCursor() && !position.page().isEmpty()) {
        cursor.move(drive, position.at(position.stage(), position.token(), ""));
      }
      throw e;
    }
    List<DriveFile> files = page.at("files").elements().map(DriveFile::of).toList();
    KnownFiles known = new KnownFiles(source, api, progress, files.stream().map(DriveFile::id));
    files.forEach(file -> take(file, known, position));
    String next = api.nextToken(page, position.page());
    Stage afterwards = position.stage() == Stage.BASELINE ? Stage.CATCHING_UP : Stage.SWEEPING;
    cursor.move(
        drive, position.at(next.isEmpty() ? afterwards : position.stage(), position.token(), next));
  }

  private Query query(String page) {
    boolean isShared = !drive.equals(DriveCursor.USER);
    return Query.to("files")
        .with("corpora", isShared ? "drive" : "user")
        .with("driveId", drive)
        .with("supportsAllDrives", true)
        .with("includeItemsFromAllDrives", !source.myDriveOnly)
        .with("pageSize", 1000)
        .with("pageToken", page)
        .with("fields", "nextPageToken,files(" + DriveFile.MASK + ")");
  }

  private void take(DriveFile file, KnownFiles known, LogPosition position) {
    List<FileChange> changes = changes(known.find(file.id()), file, position);
    known.update(file, changes, progress.now(), position.listedAt().toString());
  }

  private List<FileChange> changes(
      @Nullable FileSnapshot before, DriveFile file, LogPosition position) {
    // A listing cannot be restricted as a change log can, so only owned files count.
    if (source.myDriveOnly && !file.isOwned()) {
      return List.of();
    }
    if (before != null) {
      return FileChange.between(before, file);
    }
    return position.stage() == Stage.RELISTING && source.bootstrap != Bootstrap.OFF
        ? FileChange.ofNew(file, Instant.MIN)
        : FileChange.since(cursor.polledAt(), file);
  }

  /** A listing also lacks the files that moved to another drive, so each is asked for by its id. */
  private void sweep(String key, Json stored, LogPosition position) {
    FileSnapshot snapshot = FileSnapshot.read(stored);
    String itsLog = cursor.has(snapshot.drive()) ? snapshot.drive() : DriveCursor.USER;
    if (!itsLog.equals(drive) || snapshot.listing().equals(position.listedAt().toString())) {
      return;
    }
    String id = key.substring(FileSnapshot.PREFIX.length());
    Query query =
        Query.to("files", id).with("supportsAllDrives", true).with("fields", DriveFile.MASK);
    Optional<Json> file;
    try {
      file = api.item(() -> api.find(query), ChangeLog.startOf(drive));
    } catch (ApiException e) {
      progress.warn(
          id,
          "file %s may have changed or gone without an event: %s".formatted(id, e.why()),
          e.advice());
      return;
    }
    KnownFiles known = new KnownFiles(source, api, progress, Stream.of(id));
    file.ifPresentOrElse(
        found -> take(DriveFile.of(found), known, position),
        () -> known.remove(id, progress.now()));
  }
}
