package dev.lull.source.homeassistant;

import dev.lull.json.Json;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.text.Text;
import dev.lull.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * One connection: it signs in, subscribes, and only then asks for all states, so that no change
 * falls between the two.
 */
final class Conversation implements Fetcher.Session {

  /** After this it sends a ping, and after as long again it gives the connection up. */
  private static final Duration SILENCE = Duration.ofSeconds(30);

  /** A refused token stays refused, and each try counts towards a ban of this machine. */
  private static final Duration AFTER_REFUSAL = Duration.ofDays(1);

  private static final int FEATURES = 1;
  private static final int SUBSCRIPTION = 2;
  private static final int STATES = 3;

  private final Socket socket;
  private final String token;
  private final Progress progress;
  private final Entities entities;
  private final List<Json> changes = new ArrayList<>();
  private int lastId = STATES;
  private Instant silentSince;
  private boolean pinged;

  Conversation(Socket socket, String token, Progress progress, Entities entities) {
    this.socket = socket;
    this.token = token;
    this.progress = progress;
    this.entities = entities;
    this.silentSince = progress.now();
  }

  @Override
  public Next step() throws InterruptedException {
    Duration patience =
        Times.shorter(SILENCE, Duration.between(progress.now(), silentSince.plus(SILENCE)));
    List<Json> frames = socket.take(patience);
    if (frames.isEmpty()) {
      checkSilence();
    } else {
      silentSince = progress.now();
      pinged = false;
    }
    for (Json frame : frames) {
      for (Json message : frame.isArray() ? frame.elements().toList() : List.of(frame)) {
        handle(message);
      }
    }
    passChangesOn();
    return entities.isCaughtUp() ? Next.LISTEN : Next.MORE;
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
      case "result" -> result(message);
      case "event" -> changes.add(message.at("event", "data"));
      default -> {}
    }
  }

  private void subscribe() throws InterruptedException {
    // Home Assistant cuts off a client whose messages pile up, and several to a frame drain faster.
    Json features = Json.object("coalesce_messages", 1);
    socket.send(Json.object("id", FEATURES, "type", "supported_features", "features", features));
    socket.send(
        Json.object("id", SUBSCRIPTION, "type", "subscribe_events", "event_type", "state_changed"));
    socket.send(Json.object("id", STATES, "type", "get_states"));
  }

  private void result(Json message) {
    Json id = message.at("id");
    if (!message.at("success").equals(Json.of(true)) && !id.equals(Json.of(FEATURES))) {
      throw new FetchException(
          "Home Assistant refused a command: "
              + Text.brief(message.at("error", "message").asText(), 200),
          "check that the token's user may read states, and see Home Assistant's log");
    }
    if (id.equals(Json.of(STATES))) {
      passChangesOn();
      entities.catchUp(message.at("result"));
    }
  }

  private void passChangesOn() {
    entities.changed(changes);
    changes.clear();
  }

  /** A connection that died without a word looks just like a quiet house. */
  private void checkSilence() throws InterruptedException {
    if (pinged || !entities.isCaughtUp()) {
      throw new FetchException("Home Assistant has stopped answering", Socket.RECONNECTS);
    }
    socket.send(Json.object("id", ++lastId, "type", "ping"));
    silentSince = progress.now();
    pinged = true;
  }
}
