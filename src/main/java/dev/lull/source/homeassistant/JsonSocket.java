package dev.lull.source.homeassistant;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Inbox;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A WebSocket that carries JSON messages. */
final class JsonSocket implements AutoCloseable {

  static final String RECONNECTS =
      "Lull connects again by itself; if this lasts, check that Home Assistant runs and url is right";

  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  /** The longest message is the list of all states, which has about 500 characters an entity. */
  private static final int MAX_MESSAGE = 32 << 20;

  private final Inbox<Json> inbox;
  private final CompletableFuture<WebSocket> opened;

  /** Starts to connect. A failure is thrown by {@link #take}. */
  JsonSocket(HttpClient client, URI url, Inbox<Json> inbox) {
    this.inbox = inbox;
    opened = client.newWebSocketBuilder().connectTimeout(TIMEOUT).buildAsync(url, new Reader());
    opened.exceptionally(
        failure -> {
          inbox.end(cannotConnect(url, failure));
          return null;
        });
  }

  List<Json> take(Duration timeout) throws InterruptedException {
    return inbox.take(timeout);
  }

  void send(Json message) throws InterruptedException {
    try {
      opened
          .thenCompose(socket -> socket.sendText(message.toString(), true))
          .get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      // The inbox still gives out what was received before it throws this.
      inbox.end(lost(e));
    }
  }

  @Override
  public void close() {
    inbox.close();
    var unused =
        opened.thenCompose(
            socket ->
                socket
                    .sendClose(WebSocket.NORMAL_CLOSURE, "")
                    .orTimeout(1, TimeUnit.SECONDS)
                    .whenComplete((sent, failure) -> socket.abort()));
  }

  private static FetchException cannotConnect(URI url, Throwable failure) {
    if (failure.getCause() instanceof WebSocketHandshakeException refusal) {
      int status = refusal.getResponse().statusCode();
      return new FetchException(
          "%s answered %d, and not with a WebSocket".formatted(url.getHost(), status),
          status == 403
              ? "see whether Home Assistant has put this machine in its ip_bans.yaml"
              : "check that url ends in /api/websocket, and that any proxy passes WebSockets on");
    }
    return new FetchException(
        "cannot connect to " + url.getHost() + ": " + FetchException.reason(failure), RECONNECTS);
  }

  private static FetchException lost(Throwable failure) {
    return new FetchException(
        "the connection was lost: " + FetchException.reason(failure), RECONNECTS);
  }

  private final class Reader implements WebSocket.Listener {
    private StringBuilder text = new StringBuilder();

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      if (text.length() + part.length() > MAX_MESSAGE) {
        inbox.end(
            new FetchException(
                "Home Assistant sent a message of more than 32 MB",
                "disable the entities with the largest attributes",
                FetchException.PAUSE_FOR_OPERATOR));
        return null;
      }
      text.append(part);
      if (last) {
        String message = text.toString();
        text = new StringBuilder();
        receive(message);
      }
      socket.request(1);
      return null;
    }

    private void receive(String message) {
      try {
        inbox.put(JsonReader.parse(message), message.length());
      } catch (InvalidInputException e) {
        inbox.end(
            new FetchException("the server sent what is not JSON", "check that url is right"));
      }
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
      inbox.end(new FetchException("Home Assistant closed the connection", RECONNECTS));
      return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable failure) {
      inbox.end(lost(failure));
    }
  }
}
