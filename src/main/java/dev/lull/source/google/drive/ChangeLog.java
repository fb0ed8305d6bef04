package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.Query;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.drive.DriveCursor.LogPosition;
import dev.lull.source.google.drive.DriveCursor.Stage;
import dev.lull.source.google.drive.DriveSource.Bootstrap;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The change log of the user, or of one shared drive. */
final class ChangeLog {

  private static final String MASK =
      "nextPageToken,newStartPageToken,changes(fileId,time,removed,file(" + DriveFile.MASK + "))";

  private final DriveSource source;
  private final GoogleApi api;
  private final Progress progress;
  private final DriveCursor cursor;
  private final String drive;
  private final Listing listing;

  ChangeLog(
      DriveSource source, GoogleApi api, Progress progress, DriveCursor cursor, String drive) {
    this.source = source;
    this.api = api;
    this.progress = progress;
    this.cursor = cursor;
    this.drive = drive;
    this.listing = new Listing(source, api, progress, cursor, drive);
  }

  static Query startOf(String drive) {
    return Query.to("changes", "startPageToken")
        .with("driveId", drive)
        .with("supportsAllDrives", true);
  }

  String name() {
    return drive.equals(DriveCursor.USER) ? "My Drive" : "shared drive " + drive;
  }

  /** Starts following the log, unless the cursor has it already. */
  void join() {
    if (!cursor.has(drive)) {
      boolean isFirstRun = cursor.polledAt().equals(Instant.MAX);
      begin(isFirstRun && source.bootstrap == Bootstrap.OFF ? Stage.CURRENT : Stage.BASELINE);
    }
  }

  void finishListing() {
    listing.finish();
  }

  /** Reads to the end of the log. */
  void read() {
    try {
      readPages();
    } catch (ApiException e) {
      // Drive promises that tokens do not expire, so it documents no status for an expired one.
      if (!e.refusesCursor() && !e.isGone()) {
        throw e;
      }
      begin(Stage.RELISTING);
      progress.warn(
          name() + " token",
          name()
              + " no longer had the place in its change log, so its files were compared with their snapshots",
          "nothing needs doing; a file that came and went in the gap, or a change that was undone, made no event");
      listing.finish();
      readPages();
    }
  }

  /** The token is taken before the files are listed, so that no change falls between the two. */
  private void begin(Stage stage) {
    Instant now = progress.now();
    String token = api.require(api.get(startOf(drive)), "startPageToken");
    cursor.move(drive, new LogPosition(stage, token, "", now));
  }

  private void readPages() {
    while (true) {
      LogPosition position = cursor.of(drive);
      Json page = api.get(query(position.token()));
      List<Json> entries =
          page.at("changes").elements().filter(entry -> !entry.at("fileId").isNull()).toList();
      KnownFiles known =
          new KnownFiles(
              source, api, progress, entries.stream().map(entry -> entry.at("fileId").asText()));
      entries.forEach(entry -> take(entry, known, position));
      String next = api.nextToken(page, position.token());
      if (next.isEmpty()) {
        cursor.move(drive, position.at(Stage.CURRENT, api.require(page, "newStartPageToken"), ""));
        return;
      }
      cursor.move(drive, position.at(position.stage(), next, ""));
      progress.commit();
    }
  }

  private Query query(String token) {
    return Query.to("changes")
        .with("pageToken", token)
        .with("driveId", drive)
        .with("pageSize", 1000)
        .with("supportsAllDrives", true)
        .with("includeItemsFromAllDrives", !source.myDriveOnly)
        .with("restrictToMyDrive", source.myDriveOnly)
        .with("includeRemoved", source.includeRemoved)
        // Without this parameter, a file that moves between two logs looks deleted in the first.
        .with(
            "includeCorpusRemovals",
            source.includeCorpusRemovals || !cursor.sharedDrives().isEmpty())
        .with("fields", MASK);
  }

  private void take(Json entry, KnownFiles known, LogPosition position) {
    Json resource = entry.at("file");
    DriveFile file = DriveFile.of(resource);
    Instant at = ResponseFields.time(entry.at("time")).orElse(progress.now());
    if (ResponseFields.isTrue(entry.at("removed"))
        && (resource.isNull() || !isInAnotherLog(file))) {
      known.remove(entry.at("fileId").asText(), at);
    } else if (!resource.isNull()) {
      known.update(file, changes(known.find(file.id()), file, position), at, "");
    }
  }

  private boolean isInAnotherLog(DriveFile file) {
    return !file.drive().equals(drive) && cursor.has(file.drive());
  }

  private List<FileChange> changes(
      @Nullable FileSnapshot before, DriveFile file, LogPosition position) {
    if (before == null) {
      return FileChange.ofNew(
          file, source.bootstrap == Bootstrap.OFF ? cursor.startedAt() : Instant.MIN);
    }
    List<FileChange> changes = FileChange.between(before, file);
    // If a file changed before the baseline reached it, its snapshot hides the change.
    boolean isInBaseline =
        changes.isEmpty()
            && position.stage() == Stage.CATCHING_UP
            && before.listing().equals(position.listedAt().toString());
    return isInBaseline ? FileChange.since(position.listedAt(), file) : changes;
  }
}
