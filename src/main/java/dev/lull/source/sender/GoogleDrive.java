package dev.lull.source.sender;

import static java.util.Objects.requireNonNullElse;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Reply;
import dev.lull.http.Token;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Google Drive's channel pushes, and its Workspace Events through Pub/Sub. */
final class GoogleDrive implements Sender {

  private static final String PREFIX = "google.drive";
  private static final String STATE = "X-Goog-Resource-State";
  private static final Pattern FILE_IN_URI = Pattern.compile("/files/([^/?]+)");
  private static final Pattern WORKSPACE_TYPE =
      Pattern.compile("google\\.workspace\\.\\w+\\.(\\w+)\\.v\\w+\\.(\\w+)");

  /** Both kinds' words for what happened to a file, where they are not Lull's. */
  private static final Map<String, String> ACTIONS =
      Map.of(
          "add", "created",
          "update", "updated",
          "contentChanged", "updated",
          "renamed", "updated",
          "trash", "trashed",
          "untrash", "untrashed",
          "remove", "removed",
          "deleted", "removed");

  @Override
  public Optional<Credential> credential(Section section) {
    return Token.read(section, "X-Goog-Channel-Token");
  }

  @Override
  public Optional<Reply> handshake(Inbound request) {
    return Sender.acknowledgeIf("sync".equals(request.header(STATE)));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    if (request.header(STATE) == null) {
      PubSub.decode(request, GoogleDrive::workspaceEvent, events);
    } else {
      events.accept(channelPush(request));
    }
  }

  private static Draft channelPush(Inbound request) {
    String state = request.requireHeader(STATE);
    String changes = requireNonNullElse(request.header("X-Goog-Changed"), "");
    List<String> changed =
        Arrays.stream(changes.split(","))
            .map(String::strip)
            .filter(word -> !word.isEmpty())
            .toList();
    String uri = requireNonNullElse(request.header("X-Goog-Resource-URI"), "");
    Matcher inUri = FILE_IN_URI.matcher(uri);
    String file = inUri.find() && !state.startsWith("change") ? inUri.group(1) : null;
    String resource = request.header("X-Goog-Resource-ID");
    String channel = request.header("X-Goog-Channel-ID");
    String number = request.header("X-Goog-Message-Number");
    boolean moved =
        state.equals("update") && changed.contains("parents") && !changed.contains("content");
    // The push has no body to speak of: its headers are the payload.
    Draft draft =
        new Draft(
                Json.object(
                    "file_id",
                    file,
                    "state",
                    state,
                    "changed",
                    changed,
                    "channel_id",
                    channel,
                    "resource_id",
                    resource,
                    "resource_uri",
                    uri))
            .type(PREFIX, file == null ? "changed" : fileEvent(moved ? "moved" : state))
            .entity(file == null ? resource : file);
    // A channel that is opened again under its old id counts from 1 again.
    draft.idScope = resource + " " + request.header("X-Goog-Channel-Expiration");
    return number == null ? draft : draft.id(channel, number);
  }

  private static Draft workspaceEvent(PubSub push) {
    Draft draft = push.draft();
    Matcher type = WORKSPACE_TYPE.matcher(push.attribute("ce-type").asText());
    if (!type.matches()) {
      return draft.type(PREFIX, "changed");
    }
    String family = type.group(1);
    Json about = draft.data.at(family);
    Json file = family.equals("file") ? about.at("id") : about.at("file_id").or(about.at("fileId"));
    String name =
        family.equals("file")
            ? (file.isNull() ? "changed" : fileEvent(type.group(2)))
            : family + "_" + type.group(2);
    return draft.type(PREFIX, name).entity(file).time(push.attribute("ce-time").or(draft.time));
  }

  private static String fileEvent(String action) {
    return "file_" + ACTIONS.getOrDefault(action, action);
  }
}
