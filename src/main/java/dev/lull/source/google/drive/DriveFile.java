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

  /** The shared drive that it is in, or nothing. */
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
   * Drive also logs the files of strangers that the user has only opened through a link. It shows a
   * viewer no permissions, so a file in a shared folder is known by the folder, which is named only
   * to those who may see it.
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
