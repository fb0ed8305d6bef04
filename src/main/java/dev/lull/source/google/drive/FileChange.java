package dev.lull.source.google.drive;

import dev.lull.rules.event.Event;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.SnapshotValue;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What can happen to a file: how to tell, and the event that says so. */
enum FileChange {
  CREATED,
  SHARED_WITH_YOU,
  UNTRASHED,
  MOVED,
  UPDATED,
  TRASHED,
  REMOVED;

  private static final Json EMPTY_LIST = Json.trusted("[]");

  static EventTypes eventTypes() {
    return EventTypes.of(Stream.of(values()).map(FileChange::type).toArray(String[]::new));
  }

  /** The changes since a snapshot. Trashing comes last, so that it can flush an edit's window. */
  static List<FileChange> between(FileSnapshot before, DriveFile file) {
    List<FileChange> changes = new ArrayList<>();
    if (file.wasSharedAfter(ResponseFields.time(before.sharedTime()).orElse(Instant.MIN))) {
      changes.add(SHARED_WITH_YOU);
    }
    if (before.isTrashed() && !file.isTrashed()) {
      changes.add(UNTRASHED);
    }
    if (!SnapshotValue.isSame(before.parents(), Json.of(file.parents()))) {
      changes.add(MOVED);
    }
    if (!file.isFolder() && !before.modifiedTime().equals(file.at("modifiedTime"))) {
      changes.add(UPDATED);
    }
    if (!before.isTrashed() && file.isTrashed()) {
      changes.add(TRASHED);
    }
    return changes;
  }

  /**
   * The changes of a file that is new to Lull. A share counts only if it came after {@code known}.
   */
  static List<FileChange> ofNew(DriveFile file, Instant known) {
    FileChange first = file.wasSharedAfter(known) ? SHARED_WITH_YOU : CREATED;
    return file.isTrashed() ? List.of(first, TRASHED) : List.of(first);
  }

  /** The changes since an instant of which there is no snapshot, judged by the file's own times. */
  static List<FileChange> since(Instant instant, DriveFile file) {
    if (file.wasSharedAfter(instant) || ResponseFields.isAfter(file.at("createdTime"), instant)) {
      return ofNew(file, instant);
    }
    return !file.isFolder() && ResponseFields.isAfter(file.at("modifiedTime"), instant)
        ? List.of(UPDATED)
        : List.of();
  }

  Event event(DriveFile file, @Nullable FileSnapshot before, Json diff, Instant at) {
    Map<String, Object> data = new LinkedHashMap<>();
    data.put("fileId", file.id());
    data.put("name", file.at("name"));
    data.put("mimeType", file.at("mimeType"));
    data.put("parentIds", file.parents());
    data.put("owners", file.at("owners").or(EMPTY_LIST));
    putIfSet(data, "modificationDate", file.at("modifiedTime"));
    putIfSet(data, "description", file.at("description"));
    putIfSet(data, "indexableText", file.at("contentHints").at("indexableText"));
    putIfSet(data, "lastModifyingUser", file.at("lastModifyingUser"));
    putIfSet(data, "webViewLink", file.at("webViewLink"));
    putIfSet(data, "size", file.at("size"));
    switch (this) {
      case CREATED -> data.put("createdTime", file.at("createdTime"));
      case UPDATED -> putIfSet(data, "contentDiff", diff);
      case MOVED ->
          data.put("parentIds", Json.object("before", parents(before), "after", file.parents()));
      case TRASHED, UNTRASHED -> {
        data.put("trashedBefore", !file.isTrashed());
        data.put("trashedAfter", file.isTrashed());
      }
      case SHARED_WITH_YOU -> {
        data.put("sharedWithMeTime", file.at("sharedWithMeTime"));
        data.put("sharingUser", file.at("sharingUser"));
      }
      case REMOVED -> throw new IllegalStateException("a removed file has no state");
    }
    return event(file.id(), file.at("version").asText(), Json.of(data), at);
  }

  static Event removal(String id, @Nullable FileSnapshot before, Instant at) {
    Json data =
        Json.object(
            "fileId",
            id,
            "lastKnownName",
            before == null ? null : before.name(),
            "lastKnownMimeType",
            before == null ? null : before.mimeType(),
            "lastKnownParentIds",
            parents(before));
    return REMOVED.event(id, before == null ? "" : before.version(), data, at);
  }

  /** The id has the file's version, which unlike a change's time is the same on every reading. */
  private Event event(String fileId, String version, Json data, Instant at) {
    String id =
        String.join("-", "drive", fileId, type(), version.isEmpty() ? at.toString() : version);
    return new Event(id, type(), fileId, at, data, Json.EMPTY_OBJECT);
  }

  private String type() {
    return "google.drive.file_" + Text.word(this);
  }

  private static Json parents(@Nullable FileSnapshot snapshot) {
    return snapshot == null ? EMPTY_LIST : SnapshotValue.value(snapshot.parents());
  }

  private static void putIfSet(Map<String, Object> data, String name, Json value) {
    if (!value.asText().isEmpty()) {
      data.put(name, value);
    }
  }
}
