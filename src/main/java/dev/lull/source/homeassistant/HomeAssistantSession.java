package dev.lull.source.homeassistant;

import static java.util.Objects.requireNonNullElse;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One connection: it signs in, subscribes, and only then asks for all states, so that no change
 * falls between the two. While Home Assistant is starting it lacks entities and history, so the
 * session waits before it asks.
 */
final class HomeAssistantSession implements Fetcher.Session {

  /** After this much silence the session sends a ping, and after twice as much it disconnects. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  /** A refused token stays refused, and each try counts towards a ban of this machine. */
  private static final Duration AFTER_REFUSAL = Duration.ofDays(1);

  private static final Duration LONGEST_START = Duration.ofMinutes(10);

  private final JsonSocket socket;
  private final String token;
  private final Progress progress;
  private final Entities entities;
  private final CatchUp catchUp;
  private final List<StateChange> changes = new ArrayList<>();
  private final Instant openedAt;

  /** The types of the commands whose results are still to come, by their ids. */
  private final Map<Long, String> unanswered = new HashMap<>();

  private long lastId;
  private Instant askIfStartedAt = Instant.MAX;
  private Instant silentSince;
  private boolean listed;
  private boolean pinged;

  HomeAssistantSession(JsonSocket socket, String token, Progress progress, Entities entities) {
    this.socket = socket;
    this.token = token;
    this.progress = progress;
    this.entities = entities;
    this.catchUp = new CatchUp(progress, entities);
    this.openedAt = progress.now();
    this.silentSince = openedAt;
  }

  @Override
  public Next step() throws InterruptedException {
    Duration timeout =
        Times.shorter(SILENCE, Duration.between(progress.now(), silentSince.plus(SILENCE)));
    List<Json> frames = socket.take(Times.shorter(timeout, catchUp.timeout()));
    if (!frames.isEmpty()) {
      silentSince = progress.now();
      pinged = false;
    } else if (timeout.compareTo(catchUp.timeout()) <= 0) {
      checkSilence();
    }
    for (Json frame : frames) {
      for (Json message : frame.isArray() ? frame.elements().toList() : List.of(frame)) {
        handle(message);
      }
    }
    flushChanges();
    if (progress.now().isAfter(askIfStartedAt)) {
      askIfStartedAt = Instant.MAX;
      command(Json.object("type", "get_config"));
    }
    Optional<Json> request = catchUp.nextRequest();
    if (request.isPresent()) {
      command(request.get());
    }
    return catchUp.isDone() ? Next.LISTEN : Next.MORE;
  }

  @Override
  public void close() {
    socket.close();
  }

  private void handle(Json message) throws InterruptedException {
    switch (message.at("type").asText()) {
      case "auth_required" -> socket.send(Json.object("type", "auth", "access_token", token));
      case "auth_ok" -> subscribe();
      case "auth_invalid" ->
          throw new FetchException(
              "Home Assistant refused the access token",
              "make a long-lived access token on your profile page there, set access_token, and reload",
              AFTER_REFUSAL);
      case "result", "pong" -> result(message);
      case "event" -> changes.add(StateChange.of(message.at("event", "data")));
      default -> {}
    }
  }

  private void subscribe() throws InterruptedException {
    // Home Assistant cuts off a client whose messages pile up. Several in a frame drain faster.
    Json features = Json.object("coalesce_messages", 1);
    command(Json.object("type", "supported_features", "features", features));
    command(Json.object("type", "subscribe_events", "event_type", "state_changed"));
    command(Json.object("type", "get_config"));
  }

  private void result(Json message) throws InterruptedException {
    Json result = message.at("result");
    boolean succeeded = message.at("success").equals(Json.of(true));
    flushChanges();
    switch (requireNonNullElse(unanswered.remove(message.at("id").asLong()), "")) {
      case "subscribe_events" -> require(succeeded, message);
      case "get_config" -> listOnceStarted(result.at("state").asText());
      case "get_states" -> {
        require(succeeded, message);
        listed = true;
        catchUp.listed(result);
      }
      case CatchUp.HISTORY -> {
        if (succeeded) {
          catchUp.recorded(result);
        } else {
          catchUp.doWithoutHistory();
        }
      }
      default -> {}
    }
  }

  private static void require(boolean succeeded, Json message) {
    if (!succeeded) {
      throw new FetchException(
          "Home Assistant refused a command: "
              + Text.brief(message.at("error", "message").asText(), 200),
          "check that the token's user may read states, and see Home Assistant's log");
    }
  }

  private void listOnceStarted(String state) throws InterruptedException {
    if (state.matches("NOT_RUNNING|STARTING")
        && progress.now().isBefore(openedAt.plus(LONGEST_START))) {
      askIfStartedAt = progress.now().plus(CatchUp.BETWEEN_TRIES);
    } else {
      command(Json.object("type", "get_states"));
    }
  }

  private void flushChanges() {
    List<StateChange> due = new ArrayList<>();
    for (StateChange change : changes) {
      if (entities.follows(change) && !catchUp.holdsBack(change)) {
        due.add(change);
      }
    }
    entities.changed(due);
    if (catchUp.isDone()) {
      entities.advanceCursor(changes);
    }
    changes.clear();
  }

  private void command(Json command) throws InterruptedException {
    Map<String, Json> members = command.members();
    members.put("id", Json.of(++lastId));
    unanswered.put(lastId, command.at("type").asText());
    socket.send(Json.of(members));
  }

  /** Sends a ping or gives up, since a dead connection looks just like one with no changes. */
  private void checkSilence() throws InterruptedException {
    if (pinged || !listed) {
      throw new FetchException("Home Assistant has stopped answering", JsonSocket.RECONNECTS);
    }
    command(Json.object("type", "ping"));
    silentSince = progress.now();
    pinged = true;
  }
}
