package dev.lull.source.google.drive;

import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A file as Drive describes it now. */
record DriveFile(Map<String, Json> fields) {

  static final String MASK =
      "id,name,mimeType,parents,trashed,version,driveId,createdTime,modifiedTime,ownedByMe,"
          + "owners(displayName,emailAddress),lastModifyingUser(displayName,emailAddress),"
          + "sharedWithMeTime,sharingUser(displayName,emailAddress),permissions(type),"
          + "description,contentHints(indexableText),webViewLink,size,capabilities(canDownload)";

  static DriveFile of(Json resource) {
    return new DriveFile(resource.members());
  }

  Json at(String field) {
    return fields.getOrDefault(field, Json.NULL);
  }

  String id() {
    return at("id").asText();
  }

  /** The id of the file's shared drive, or an empty text if it is in none. */
  String drive() {
    return at("driveId").asText();
  }

  List<String> parents() {
    return ResponseFields.texts(at("parents")).stream().sorted().toList();
  }

  boolean isTrashed() {
    return ResponseFields.isTrue(at("trashed"));
  }

  boolean isOwned() {
    return ResponseFields.isTrue(at("ownedByMe"));
  }

  boolean isFolder() {
    return at("mimeType").asText().equals("application/vnd.google-apps.folder");
  }

  boolean wasSharedAfter(Instant instant) {
    return !isOwned() && ResponseFields.isAfter(at("sharedWithMeTime"), instant);
  }

  /**
   * False for a stranger's file that the user only opened through a link, which Drive logs too. A
   * viewer cannot see permissions, so a visible parent folder also counts as a sign of sharing.
   */
  boolean concernsUser() {
    return isOwned()
        || !drive().isEmpty()
        || !parents().isEmpty()
        || !at("sharingUser").or(at("sharedWithMeTime")).isNull()
        || at("permissions")
            .elements()
            .anyMatch(permission -> permission.at("type").asText().matches("user|group"));
  }
}
