package dev.lull.source.google.standin;

import dev.lull.source.google.standin.Call.Page;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Drive's files and change logs. A log has a file's latest entry only, with its present state. */
public final class DriveStandIn {

  public static final String DOC = "application/vnd.google-apps.document";
  public static final Json ADA =
      Json.object("displayName", "Ada", "emailAddress", "ada@example.com");
  public static final Json BOB =
      Json.object("displayName", "Bob", "emailAddress", "bob@example.com");

  private static final String USER = "(displayName,emailAddress,permissionId,me)";
  private static final String FILE =
      ("id,name,mimeType,parents,trashed,version,driveId,createdTime,modifiedTime,ownedByMe,owners@,"
              + "lastModifyingUser@,sharedWithMeTime,sharingUser@,permissions(id,type,role),description,"
              + "contentHints(indexableText),webViewLink,size,capabilities(canDownload,canEdit)")
          .replace("@", USER);

  private record Change(int number, String log, String fileId, Instant time) {}

  private final Supplier<Instant> clock;
  private final Map<String, Map<String, Json>> files = new TreeMap<>();
  private final Map<String, String> texts = new HashMap<>();
  private final Set<String> drives = new TreeSet<>();
  private final Map<String, Change> changes = new LinkedHashMap<>();
  private int counter = 1;
  private int oldestToken;

  DriveStandIn(Supplier<Instant> clock) {
    this.clock = clock;
  }

  /** Adds a PDF of the user's, unless the fields say otherwise. */
  public synchronized void create(String id, Object... fields) {
    Instant now = clock.get();
    files.put(
        id,
        Json.object(
                "id",
                id,
                "name",
                "File " + id,
                "mimeType",
                "application/pdf",
                "parents",
                List.of("root"),
                "trashed",
                false,
                "createdTime",
                now,
                "modifiedTime",
                now,
                "ownedByMe",
                true,
                "owners",
                List.of(ADA))
            .members());
    set(id, fields);
  }

  public synchronized void createText(String id, String mimeType, String text) {
    texts.put(id, text);
    create(id, "mimeType", mimeType, "size", mimeType.equals(DOC) ? null : "" + text.length());
  }

  /** Adds a file of Bob's that he has just shared. */
  public synchronized void receive(String id) {
    create(
        id,
        "ownedByMe",
        false,
        "owners",
        List.of(BOB),
        "parents",
        null,
        "sharingUser",
        BOB,
        "sharedWithMeTime",
        clock.get());
  }

  public synchronized void edit(String id) {
    set(id, "modifiedTime", clock.get());
  }

  public synchronized void edit(String id, String text) {
    texts.put(id, text);
    set(
        id,
        "modifiedTime",
        clock.get(),
        "size",
        files.get(id).get("mimeType").asText().equals(DOC) ? null : "" + text.length());
  }

  public synchronized void set(String id, Object... fields) {
    Map<String, Json> file = files.get(id);
    String log = logOf(file);
    file.putAll(Json.object(fields).members());
    file.put("version", Json.of("" + counter));
    if (!log.equals(logOf(file)) && changes.containsKey(log + "/" + id)) {
      note(log, id);
    }
    note(logOf(file), id);
  }

  public synchronized void delete(String id) {
    note(logOf(files.remove(id)), id);
  }

  public synchronized void join(String drive) {
    drives.add(drive);
    note("", "drive:" + drive);
  }

  public synchronized void leave(String drive) {
    drives.remove(drive);
    note("", "drive:" + drive);
  }

  public synchronized void expireTokens() {
    oldestToken = ++counter;
  }

  synchronized Object answer(Call call, List<String> path, String account) {
    call.needsAnyOf("drive.readonly", "drive.metadata.readonly");
    call.require(
        call.flag("supportsAllDrives")
            || !(call.has("driveId") || call.flag("includeItemsFromAllDrives")),
        "supportsAllDrives is required");
    if (call.has("driveId") && !drives.contains(call.get("driveId"))) {
      throw Refusal.notFound();
    }
    return switch (path.get(0) + "/" + path.size()) {
      case "about/1" -> {
        call.require(call.has("fields"), "The 'fields' parameter is required");
        yield call.answer("user" + USER, "user", Json.object("permissionId", account));
      }
      case "drives/1" -> {
        call.allow("pageSize pageToken");
        call.needsAnyOf("drive.readonly");
        Page<Json> page =
            call.page(drives.stream().map(id -> Json.object("id", id)).toList(), "pageSize", 100);
        yield call.answer(
            "nextPageToken,drives(id,name)", "nextPageToken", page.next(), "drives", page.items());
      }
      case "changes/2" -> {
        call.allow("driveId supportsAllDrives");
        yield call.answer("startPageToken", "startPageToken", call.get("driveId") + ":" + counter);
      }
      case "changes/1" -> changes(call);
      case "files/1" -> list(call);
      case "files/2", "files/3" -> file(call, path);
      default -> throw Refusal.misuse("No such method: " + call.path());
    };
  }

  private Json changes(Call call) {
    call.allow(
        "pageToken driveId pageSize supportsAllDrives includeItemsFromAllDrives restrictToMyDrive includeRemoved includeCorpusRemovals");
    String log = call.get("driveId");
    call.require(
        log.isEmpty() || call.flag("includeItemsFromAllDrives"),
        "includeItemsFromAllDrives is required");
    call.require(call.get("pageToken").startsWith(log + ":"), "The token is of another log");
    int from = Integer.parseInt(call.get("pageToken").substring(log.length() + 1));
    if (from < oldestToken) {
      throw new Refusal(400, "invalid", "Invalid Value");
    }
    List<Change> all =
        changes.values().stream()
            .filter(change -> change.log().equals(log) && change.number() >= from)
            .toList();
    int limit = call.limit("pageSize", 1000);
    List<Json> entries = new ArrayList<>();
    all.stream().limit(limit).forEach(change -> addEntry(entries, change, call));
    boolean isLast = all.size() <= limit;
    return call.answer(
        "nextPageToken,newStartPageToken,changes(changeType,fileId,driveId,time,removed,file("
            + FILE
            + "))",
        "nextPageToken",
        isLast ? null : log + ":" + all.get(limit).number(),
        "newStartPageToken",
        isLast ? log + ":" + counter : null,
        "changes",
        entries);
  }

  private void addEntry(List<Json> entries, Change change, Call call) {
    if (change.fileId().startsWith("drive:")) {
      entries.add(
          Json.object(
              "changeType",
              "drive",
              "driveId",
              change.fileId().substring(6),
              "time",
              change.time()));
      return;
    }
    Map<String, Json> file = readable(change.fileId());
    boolean isRemoved = file == null || !logOf(file).equals(change.log());
    boolean isLeftOut =
        isRemoved
            ? call.get("includeRemoved").equals("false")
            : call.flag("restrictToMyDrive") && file.get("parents").isNull();
    if (!isLeftOut) {
      entries.add(
          Json.object(
              "changeType",
              "file",
              "fileId",
              change.fileId(),
              "time",
              change.time(),
              "removed",
              isRemoved,
              "file",
              isRemoved && !call.flag("includeCorpusRemovals") ? null : file));
    }
  }

  private Json list(Call call) {
    call.allow("corpora driveId supportsAllDrives includeItemsFromAllDrives pageSize pageToken");
    call.require(
        call.get("corpora").equals("drive") == call.has("driveId"),
        "driveId goes with corpora=drive");
    call.require(
        !call.has("driveId") || call.flag("includeItemsFromAllDrives"),
        "includeItemsFromAllDrives is required");
    Page<Map<String, Json>> page =
        call.page(
            files.values().stream()
                .filter(file -> logOf(file).equals(call.get("driveId")))
                .toList(),
            "pageSize",
            1000);
    return call.answer(
        "nextPageToken,incompleteSearch,files(" + FILE + ")",
        "nextPageToken",
        page.next(),
        "files",
        page.items());
  }

  private Object file(Call call, List<String> path) {
    boolean isExport = path.size() == 3;
    call.allow(isExport ? "mimeType" : "alt supportsAllDrives");
    Map<String, Json> file = readable(path.get(1));
    if (file == null || !(isExport || logOf(file).isEmpty() || call.flag("supportsAllDrives"))) {
      throw Refusal.notFound();
    }
    if (!isExport && !call.get("alt").equals("media")) {
      return call.masked(FILE, Json.of(file));
    }
    call.needsAnyOf("drive.readonly");
    call.require(
        isExport == file.get("mimeType").asText().equals(DOC),
        "Only Docs are exported, and only others downloaded");
    return texts.getOrDefault(path.get(1), "");
  }

  private Map<String, Json> readable(String id) {
    Map<String, Json> file = files.get(id);
    return file != null && (logOf(file).isEmpty() || drives.contains(logOf(file))) ? file : null;
  }

  private void note(String log, String id) {
    changes.remove(log + "/" + id);
    changes.put(log + "/" + id, new Change(counter++, log, id, clock.get()));
  }

  private static String logOf(Map<String, Json> file) {
    return file.getOrDefault("driveId", Json.NULL).asText();
  }
}
