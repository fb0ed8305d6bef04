package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ResponseFields;
import dev.lull.source.google.SnapshotValue;
import dev.lull.support.json.Json;

/**
 * What is kept of a file: enough to tell what a change did, and to describe the file once it is
 * gone.
 *
 * @param parents its folders, as a {@link SnapshotValue}
 * @param isIgnored whether its events are dropped; a removal has no fields to test the filters on
 * @param listing names the listing that saw this state, or is empty if a change log gave it
 */
record FileSnapshot(
    Json name,
    Json mimeType,
    Json parents,
    boolean isTrashed,
    Json modifiedTime,
    Json sharedTime,
    String version,
    String drive,
    boolean isIgnored,
    String listing) {

  static final String PREFIX = "file:";

  static FileSnapshot of(DriveFile file, boolean isIgnored, String listing, Progress progress) {
    return new FileSnapshot(
        mayKeep(progress, "name", "lastKnownName") ? file.at("name") : Json.NULL,
        mayKeep(progress, "mimeType", "lastKnownMimeType") ? file.at("mimeType") : Json.NULL,
        SnapshotValue.of(
            Json.of(file.parents()), mayKeep(progress, "parentIds", "lastKnownParentIds")),
        file.isTrashed(),
        file.at("modifiedTime"),
        file.at("sharedWithMeTime"),
        file.at("version").asText(),
        file.drive(),
        isIgnored,
        listing);
  }

  static FileSnapshot read(Json stored) {
    return new FileSnapshot(
        stored.at("name"),
        stored.at("mimeType"),
        stored.at("parents"),
        ResponseFields.isTrue(stored.at("trashed")),
        stored.at("modified"),
        stored.at("shared"),
        stored.at("version").asText(),
        stored.at("drive").asText(),
        ResponseFields.isTrue(stored.at("ignored")),
        stored.at("listing").asText());
  }

  Json toJson() {
    return Json.object(
        "name", name,
        "mimeType", mimeType,
        "parents", parents,
        "trashed", isTrashed,
        "modified", modifiedTime,
        "shared", sharedTime,
        "version", version,
        "drive", drive,
        "ignored", isIgnored,
        "listing", listing);
  }

  private static boolean mayKeep(Progress progress, String field, String inRemoval) {
    return progress.mayKeep("data." + field) && progress.mayKeep("data." + inRemoval);
  }
}
