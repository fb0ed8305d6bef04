package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.PollParts;
import dev.lull.source.google.Query;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One poll: the user's change log, and that of each shared drive of which the user is a member. */
record DrivePoll(DriveSource source, GoogleApi api, Progress progress)
    implements GoogleFetcher.Poll {

  private static final String SHARED_DRIVES = "shared drives";
  private static final String NO_ACCESS = "check that the account is still a member of it";

  @Override
  public Optional<String> account() {
    return api.ifAllowed(Query.to("about").with("fields", "user(permissionId)"))
        .map(about -> about.at("user", "permissionId").asText());
  }

  @Override
  public void run() {
    Instant began = progress.now();
    DriveCursor cursor = new DriveCursor(progress);
    ChangeLog own = new ChangeLog(source, api, progress, cursor, DriveCursor.USER);
    own.join();
    List<String> drives =
        source.myDriveOnly ? List.of() : sharedDrives().orElse(cursor.sharedDrives());
    List<ChangeLog> shared = new ArrayList<>();
    drives.forEach(drive -> shared.add(new ChangeLog(source, api, progress, cursor, drive)));

    // Every token is taken before the first long listing, and every listing ends before a log is
    // read, since the user's log may mention the files of any drive.
    PollParts parts = new PollParts(progress);
    shared.removeIf(log -> !parts.run(log.name(), NO_ACCESS, log::join));
    own.finishListing();
    shared.removeIf(log -> !parts.run(log.name(), NO_ACCESS, log::finishListing));
    shared.forEach(log -> parts.run(log.name(), NO_ACCESS, log::read));
    own.read();

    cursor.sharedDrives().stream()
        .filter(drive -> !drives.contains(drive))
        .forEach(drive -> leave(drive, cursor));
    parts.finish(drives.size() + 1);
    cursor.completePoll(began);
  }

  /**
   * Lists the shared drives. The result is empty if Drive refuses, as it does a metadata-only
   * token.
   */
  private Optional<List<String>> sharedDrives() {
    Query query =
        Query.to("drives").with("pageSize", 100).with("fields", "nextPageToken,drives(id)");
    List<String> drives = new ArrayList<>();
    try {
      for (Json page : api.pages(query)) {
        page.at("drives").elements().forEach(drive -> drives.add(drive.at("id").asText()));
      }
    } catch (ApiException e) {
      if (e.isTransient()) {
        throw e;
      }
      progress.warn(
          SHARED_DRIVES,
          "shared drives cannot be listed, so new ones are not followed: " + e.why(),
          e.advice() + "; to do without them, set restrict_to_my_drive");
      return Optional.empty();
    }
    progress.withdrawWarning(SHARED_DRIVES);
    return Optional.of(drives);
  }

  /** Leaving a drive makes no event for each of its files, just as joining one makes none. */
  private void leave(String drive, DriveCursor cursor) {
    KnownFiles known = new KnownFiles(source, api, progress, Stream.empty());
    new Sweep(
            progress,
            FileSnapshot.PREFIX,
            (key, stored) -> {
              if (FileSnapshot.read(stored).drive().equals(drive)) {
                known.forget(key.substring(FileSnapshot.PREFIX.length()));
              }
            })
        .finish();
    cursor.remove(drive);
    String name = new ChangeLog(source, api, progress, cursor, drive).name();
    progress.warn(name, name + " is no longer followed, and its files were forgotten", NO_ACCESS);
  }
}
