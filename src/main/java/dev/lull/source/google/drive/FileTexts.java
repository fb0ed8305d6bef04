package dev.lull.source.google.drive;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.Query;
import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import java.util.Map;
import java.util.Optional;

/** Keeps the text of documents, so that an edit can say what it changed. */
final class FileTexts {

  private static final String PREFIX = "text:";
  private static final String NATIVE = "application/vnd.google-apps.";

  /** Google's own kinds of file have no bytes to download; these can be exported as text. */
  private static final Map<String, String> EXPORTS =
      Map.of(
          NATIVE + "document", "text/markdown",
          NATIVE + "presentation", "text/plain",
          NATIVE + "spreadsheet", "text/csv");

  private final DriveSource source;
  private final GoogleApi api;
  private final Progress progress;

  FileTexts(DriveSource source, GoogleApi api, Progress progress) {
    this.source = source;
    this.api = api;
    this.progress = progress;
  }

  /** Stores a file's text, and returns its difference from the text before, or null. */
  Json update(DriveFile file) {
    Optional<Query> download = download(file);
    if (download.isEmpty()) {
      return Json.NULL;
    }
    Optional<String> text;
    try {
      text =
          isTooLong(file)
              ? Optional.empty()
              : api.item(
                  () -> api.text(download.get(), source.maxDiffBytes), ChangeLog.startOf(""));
    } catch (ApiException e) {
      // The old text stays, so the next diff covers this edit too.
      progress.warn(
          file.id(),
          "the text of file %s could not be read, so its event has no contentDiff: %s"
              .formatted(file.id(), e.why()),
          e.advice() + "; to do without diffs, set eligible_mime_types_for_content_diff to []");
      return Json.NULL;
    }
    if (text.isEmpty()) {
      forget(file.id());
      return Json.NULL;
    }
    Json diff =
        progress
            .snapshot(PREFIX + file.id())
            .map(old -> source.diff.between(old.asText(), text.get()))
            .orElse(Json.NULL);
    progress.remember(PREFIX + file.id(), file.id(), Json.of(text.get()));
    progress.withdrawWarning(file.id());
    return diff;
  }

  void forget(String fileId) {
    progress.forget(PREFIX + fileId);
    progress.withdrawWarning(fileId);
  }

  /** The request for a file's text. The result is empty if its text is not compared. */
  private Optional<Query> download(DriveFile file) {
    String type = file.at("mimeType").asText();
    if (source.diffTypes.stream().noneMatch(type::startsWith)
        || !progress.mayKeep("data.contentDiff")
        || file.at("capabilities").at("canDownload").asText().equals("false")) {
      return Optional.empty();
    }
    return type.startsWith(NATIVE)
        ? Optional.ofNullable(EXPORTS.get(type))
            .map(format -> Query.to("files", file.id(), "export").with("mimeType", format))
        : Optional.of(
            Query.to("files", file.id()).with("alt", "media").with("supportsAllDrives", true));
  }

  /** The size of one of Google's own files says nothing about the length of its export. */
  private boolean isTooLong(DriveFile file) {
    return !file.at("mimeType").asText().startsWith(NATIVE)
        && ResponseFields.isLess(Integer.toString(source.maxDiffBytes), file.at("size").asText());
  }
}
