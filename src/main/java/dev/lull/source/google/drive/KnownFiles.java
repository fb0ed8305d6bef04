package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.drive.DriveSource.Bootstrap;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of one page's files. A file's events and its new snapshot are staged together, so
 * seeing the same state again, after a crash or in a second log, releases nothing.
 */
final class KnownFiles {

  private final DriveSource source;
  private final Progress progress;
  private final FileTexts texts;
  private final Map<String, FileSnapshot> snapshots = new HashMap<>();

  KnownFiles(DriveSource source, GoogleApi api, Progress progress, Stream<String> ids) {
    this.source = source;
    this.progress = progress;
    this.texts = new FileTexts(source, api, progress);
    progress
        .snapshots(ids.map(id -> FileSnapshot.PREFIX + id).distinct().toList())
        .forEach((key, stored) -> snapshots.put(key, FileSnapshot.read(stored)));
  }

  @Nullable FileSnapshot find(String id) {
    return snapshots.get(FileSnapshot.PREFIX + id);
  }

  /**
   * Releases what happened to a file, and takes its present state as known.
   *
   * @param listing names the listing that found it, or is empty
   */
  void update(DriveFile file, List<FileChange> changes, Instant at, String listing) {
    FileSnapshot before = find(file.id());
    String version = file.at("version").asText();
    if (before != null && !version.isEmpty() && ResponseFields.isLess(version, before.version())) {
      return;
    }
    boolean isIgnored = !file.concernsUser() || source.filters.test(file);
    if (!isIgnored) {
      boolean isNew =
          before == null && (!changes.isEmpty() || source.bootstrap == Bootstrap.FULL_SNAPSHOT);
      boolean needsText = (isNew && !file.isTrashed()) || changes.contains(FileChange.UPDATED);
      Json diff = needsText ? texts.update(file) : Json.NULL;
      changes.forEach(change -> progress.emit(change.event(file, before, diff, at)));
    } else if (before != null && !before.isIgnored()) {
      texts.forget(file.id());
    }
    FileSnapshot after = FileSnapshot.of(file, isIgnored, listing, progress);
    if (!after.equals(before)) {
      snapshots.put(FileSnapshot.PREFIX + file.id(), after);
      progress.remember(FileSnapshot.PREFIX + file.id(), file.id(), after.toJson());
    }
    if (progress.isFull()) {
      progress.commit();
    }
  }

  void remove(String id, Instant at) {
    FileSnapshot before = snapshots.remove(FileSnapshot.PREFIX + id);
    // Given a baseline, a file without a snapshot came and went between two polls.
    boolean isNews =
        before == null
            ? source.bootstrap == Bootstrap.OFF
                && !source.filters.test(DriveFile.of(Json.object("id", id)))
            : !before.isIgnored();
    if (isNews && source.includeRemoved) {
      progress.emit(FileChange.removal(id, before, at));
    }
    forget(id);
  }

  void forget(String id) {
    progress.forget(FileSnapshot.PREFIX + id);
    texts.forget(id);
  }
}
