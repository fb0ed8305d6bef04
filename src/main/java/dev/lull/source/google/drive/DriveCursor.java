package dev.lull.source.google.drive;

import static java.util.Objects.requireNonNull;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How far each change log has been read. Every change to the cursor is staged for the next commit.
 */
final class DriveCursor {

  /** The name of the user's own log. The log of a shared drive is named by that drive's id. */
  static final String USER = "";

  enum Stage {
    /** The files are being listed for the first time. */
    BASELINE,
    /** The log is being read from the start of the baseline, which may hold its changes already. */
    CATCHING_UP,
    CURRENT,
    /** The token was lost, and the files are being listed again. */
    RELISTING,
    /** The files that this listing did not have are being looked for. */
    SWEEPING
  }

  /**
   * @param token the token from which the log is read next
   * @param page the token of the next page of a listing that is under way
   * @param listedAt when the last listing began, which also serves as that listing's name
   */
  record LogPosition(Stage stage, String token, String page, Instant listedAt) {

    LogPosition at(Stage next, String nextToken, String nextPage) {
      return new LogPosition(next, nextToken, nextPage, listedAt);
    }
  }

  private final Progress progress;
  private final Map<String, LogPosition> logs = new LinkedHashMap<>();
  private final Instant startedAt;
  private Instant polledAt;

  DriveCursor(Progress progress) {
    this.progress = progress;
    Json stored = progress.cursor();
    startedAt = ResponseFields.time(stored.at("started")).orElse(progress.now());
    polledAt = ResponseFields.time(stored.at("polled")).orElse(Instant.MAX);
    stored
        .at("logs")
        .forEachMember(
            (drive, log) ->
                logs.put(
                    drive,
                    new LogPosition(
                        Stage.valueOf(log.at("stage").asText()),
                        log.at("token").asText(),
                        log.at("page").asText(),
                        Instant.parse(log.at("listed").asText()))));
  }

  /** When the first run began. */
  Instant startedAt() {
    return startedAt;
  }

  /**
   * When the last complete poll began. Before the first it is {@link Instant#MAX}, so no file is
   * newer.
   */
  Instant polledAt() {
    return polledAt;
  }

  List<String> sharedDrives() {
    return logs.keySet().stream().filter(drive -> !drive.equals(USER)).toList();
  }

  boolean has(String drive) {
    return logs.containsKey(drive);
  }

  LogPosition of(String drive) {
    return requireNonNull(logs.get(drive));
  }

  void move(String drive, LogPosition position) {
    logs.put(drive, position);
    save();
  }

  void remove(String drive) {
    logs.remove(drive);
    save();
  }

  void completePoll(Instant began) {
    polledAt = began;
    save();
  }

  private void save() {
    Map<String, Json> stored = new LinkedHashMap<>();
    logs.forEach(
        (drive, log) ->
            stored.put(
                drive,
                Json.object(
                    "stage", log.stage().name(),
                    "token", log.token(),
                    "page", log.page(),
                    "listed", log.listedAt().toString())));
    progress.moveCursor(
        Json.object(
            "started", startedAt,
            "polled", polledAt.equals(Instant.MAX) ? null : polledAt,
            "logs", stored));
  }
}
