package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads an SSE stream on a thread of its own. */
public final class SseReader implements AutoCloseable {

  private final Socket socket;
  private final List<Frame> frames = Collections.synchronizedList(new ArrayList<>());

  public record Frame(String id, String event, String data) {}

  /** Headers are whole lines. */
  public SseReader(Client gateway, String path, String... headers) {
    socket = connect(gateway, path, headers);
    Threads.named("sse reader").newThread(this::read).start();
  }

  /** Sends the request and reads nothing. HTTP/1.0 keeps chunk sizes out of the stream. */
  public static Socket connect(Client gateway, String path, String... headers) {
    try {
      Socket socket = new Socket();
      socket.setReceiveBufferSize(32 << 10);
      socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), gateway.port()));
      String lines = Arrays.stream(headers).map(header -> header + "\r\n").collect(joining());
      socket
          .getOutputStream()
          .write(("GET " + path + " HTTP/1.0\r\n" + lines + "\r\n").getBytes(UTF_8));
      return socket;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<Frame> awaitFrames(int count) {
    Wait.until(() -> assertThat(frames.size()).isGreaterThanOrEqualTo(count));
    return List.copyOf(frames);
  }

  public List<Json> awaitMessages(int count) {
    Wait.until(() -> assertThat(messages().size()).isGreaterThanOrEqualTo(count));
    return messages();
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Json> messages() {
    return List.copyOf(frames).stream()
        .filter(frame -> frame.event.equals("message"))
        .map(frame -> Json.trusted(frame.data))
        .toList();
  }

  private void read() {
    Map<String, String> fields = new HashMap<>();
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] field = line.split(": ", 2);
        if (field.length == 2) {
          fields.put(field[0], field[1]);
        } else if (fields.containsKey("data")) {
          frames.add(new Frame(fields.get("id"), fields.get("event"), fields.get("data")));
          fields.clear();
        }
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }
}
