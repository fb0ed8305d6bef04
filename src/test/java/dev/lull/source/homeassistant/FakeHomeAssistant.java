package dev.lull.source.homeassistant;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.java_websocket.WebSocket;
import org.java_websocket.drafts.Draft;
import org.java_websocket.exceptions.InvalidDataException;
import org.java_websocket.exceptions.WebsocketNotConnectedException;
import org.java_websocket.handshake.ClientHandshake;
import org.java_websocket.handshake.ServerHandshakeBuilder;
import org.java_websocket.server.WebSocketServer;

/**
 * Home Assistant's WebSocket API for a user who is no administrator. Like the real one it refuses a
 * wrong path or token, a command before the login, an id that does not rise, and an unknown key.
 */
public final class FakeHomeAssistant extends WebSocketServer implements AutoCloseable {

  public static final String TOKEN = "long-lived-token";

  private static final Map<String, Set<String>> KEYS =
      Map.of(
          "supported_features",
          Set.of("id", "type", "features"),
          "subscribe_events",
          Set.of("id", "type", "event_type"),
          "get_config",
          Set.of("id", "type"),
          "get_states",
          Set.of("id", "type"),
          "history/history_during_period",
          Set.of(
              "id",
              "type",
              "entity_ids",
              "start_time",
              "include_start_time_state",
              "no_attributes"),
          "ping",
          Set.of("id", "type"));

  private static final ScheduledExecutorService TIMER = Threads.timer("flushing");

  public final AtomicInteger failedLogins = new AtomicInteger();
  final AtomicInteger pings = new AtomicInteger();
  final List<Json> historyRequests = new CopyOnWriteArrayList<>();
  volatile boolean hasHistory = true;
  volatile boolean frozen;
  volatile boolean starting;
  final AtomicInteger configRequests = new AtomicInteger();
  volatile Runnable beforeStates = () -> {};

  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final Future<?> flushing;
  private final Map<String, Json> states = new LinkedHashMap<>();
  private final List<Json> recorded = new ArrayList<>();
  private int written = Integer.MAX_VALUE;
  private Instant clock = Instant.parse("2026-03-01T12:00:00.000001Z");

  private static final class Client {
    boolean signedIn;
    boolean coalesces;
    long lastId;
    long subscription;
  }

  public FakeHomeAssistant() {
    super(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1);
    setTcpNoDelay(true);
    start();
    started.join();
    // The library's selector can miss a write that another thread asks for as it ends its own.
    flushing =
        TIMER.scheduleWithFixedDelay(
            () ->
                getConnections().stream()
                    .filter(WebSocket::hasBufferedData)
                    .forEach(this::onWriteDemand),
            50,
            50,
            TimeUnit.MILLISECONDS);
  }

  public String url() {
    return "ws://127.0.0.1:" + getPort() + "/api/websocket";
  }

  /** Attributes are alternating names and values. */
  public synchronized void set(String entity, String value, Object... attributes) {
    Json old = states.getOrDefault(entity, Json.NULL);
    clock = clock.plusSeconds(1);
    String now = clock.toString().replace("Z", "+00:00");
    Object changed = old.at("state").asText().equals(value) ? old.at("last_changed") : now;
    states.put(
        entity,
        Json.object(
            "entity_id",
            entity,
            "state",
            value,
            "attributes",
            Json.object(attributes),
            "last_changed",
            changed,
            "last_updated",
            now));
    if (changed.equals(now)) {
      recorded.add(states.get(entity));
    }
    announce(entity, old);
  }

  /** While it lags, the history lacks what happens from now on. */
  synchronized void setRecorderLags(boolean lags) {
    written = lags ? recorded.size() : Integer.MAX_VALUE;
  }

  synchronized void advance(Duration time) {
    clock = clock.plus(time);
  }

  synchronized void remove(String entity) {
    announce(entity, states.remove(entity));
  }

  public void dropConnections() {
    getConnections().forEach(socket -> socket.closeConnection(1006, ""));
  }

  /** Every entity comes back as it was, with new times. */
  synchronized void renewTimes() {
    Map<String, Json> before = new LinkedHashMap<>(states);
    states.clear();
    before.forEach((entity, state) -> set(entity, state.at("state").asText()));
  }

  private void announce(String entity, Json old) {
    Json data = Json.object("entity_id", entity, "old_state", old, "new_state", states.get(entity));
    Json event = Json.object("event_type", "state_changed", "data", data);
    for (WebSocket socket : getConnections()) {
      Client client = socket.getAttachment();
      if (client != null && client.subscription > 0) {
        Json message = Json.object("id", client.subscription, "type", "event", "event", event);
        send(socket, client.coalesces ? Json.of(List.of(message)) : message);
      }
    }
  }

  @Override
  public ServerHandshakeBuilder onWebsocketHandshakeReceivedAsServer(
      WebSocket socket, Draft draft, ClientHandshake request) throws InvalidDataException {
    if (!request.getResourceDescriptor().equals("/api/websocket")) {
      throw new InvalidDataException(1002, "not found");
    }
    return super.onWebsocketHandshakeReceivedAsServer(socket, draft, request);
  }

  @Override
  public void onOpen(WebSocket socket, ClientHandshake handshake) {
    socket.setAttachment(new Client());
    send(socket, Json.object("type", "auth_required", "ha_version", "2026.3.0"));
  }

  @Override
  public synchronized void onMessage(WebSocket socket, String text) {
    Client client = socket.getAttachment();
    Json message = JsonReader.parse(text);
    if (client.signedIn) {
      command(socket, client, message);
    } else if (message.equals(Json.object("type", "auth", "access_token", TOKEN))) {
      client.signedIn = true;
      send(socket, Json.object("type", "auth_ok"));
    } else {
      failedLogins.incrementAndGet();
      send(socket, Json.object("type", "auth_invalid", "message", "Invalid access token"));
      socket.close();
    }
  }

  private void command(WebSocket socket, Client client, Json message) {
    long id = message.at("id").asLong();
    String type = message.at("type").asText();
    String refusal =
        id <= client.lastId
            ? "id_reuse"
            : !KEYS.containsKey(type) || (type.startsWith("history/") && !hasHistory)
                ? "unknown_command"
                : !KEYS.get(type).equals(message.members().keySet()) ? "invalid_format" : null;
    if (refusal != null) {
      Json error = Json.object("code", refusal, "message", refusal);
      send(socket, Json.object("id", id, "type", "result", "success", false, "error", error));
      return;
    }
    client.lastId = id;
    Object result = null;
    switch (type) {
      case "supported_features" -> client.coalesces = true;
      case "subscribe_events" -> client.subscription = id;
      case "history/history_during_period" -> result = history(message);
      case "get_config" -> {
        result = Json.object("state", starting ? "NOT_RUNNING" : "RUNNING");
        configRequests.incrementAndGet();
      }
      case "get_states" -> {
        beforeStates.run();
        result = List.copyOf(states.values());
      }
      default -> {
        send(socket, Json.object("id", id, "type", "pong"));
        pings.incrementAndGet();
        return;
      }
    }
    send(socket, Json.object("id", id, "type", "result", "success", true, "result", result));
  }

  private Map<String, List<Json>> history(Json request) {
    historyRequests.add(request);
    Map<String, List<Json>> rows = new LinkedHashMap<>();
    List<Json> wanted = request.at("entity_ids").elements().toList();
    for (Json state : recorded.subList(0, Math.min(written, recorded.size()))) {
      Instant at = OffsetDateTime.parse(state.at("last_updated").asText()).toInstant();
      if (at.isAfter(Instant.parse(request.at("start_time").asText()))
          && wanted.contains(state.at("entity_id"))) {
        BigDecimal seconds =
            BigDecimal.valueOf(at.getEpochSecond()).add(BigDecimal.valueOf(at.getNano(), 9));
        Map<String, Json> row =
            Json.object("s", state.at("state"), "lu", Json.trusted("" + seconds.setScale(6)))
                .members();
        if (request.at("no_attributes").equals(Json.of(false))) {
          row.put("a", state.at("attributes"));
        }
        rows.computeIfAbsent(state.at("entity_id").asText(), entity -> new ArrayList<>())
            .add(Json.of(row));
      }
    }
    return rows;
  }

  private void send(WebSocket socket, Json message) {
    try {
      if (!frozen) {
        socket.send(message.toString());
      }
    } catch (WebsocketNotConnectedException gone) {
      // Nothing is kept for a client that has left.
    }
  }

  @Override
  public void onStart() {
    started.complete(null);
  }

  @Override
  public void onClose(WebSocket socket, int code, String reason, boolean remote) {}

  @Override
  public void onError(WebSocket socket, Exception failure) {
    started.completeExceptionally(failure);
  }

  @Override
  public void close() {
    flushing.cancel(false);
    try {
      stop(100);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
