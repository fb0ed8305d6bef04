package dev.lull.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the archive's gateway under ordinary traffic, so that its JVM writes an AOT cache as it
 * exits. Later starts take their classes and their compiler's profiles from that cache.
 */
public final class TrainingRun {

  private static final Duration LENGTH = Duration.ofSeconds(20);
  private static final int SENDERS = 32;
  private static final List<String> TYPES =
      List.of("doc.updated", "doc.updated", "doc.updated", "door.moved", "comment.added", "paid");

  private TrainingRun() {}

  /** Takes the archive's folder, and the configuration to serve. */
  public static void main(String[] arguments) throws Exception {
    Path home = Path.of(arguments[0]).toAbsolutePath();
    Path cache = home.resolve("lull.aot");
    Path folder = Files.createTempDirectory(home.getParent(), "training");
    Path log = folder.resolve("lull.log");
    int port = freePort();
    ProcessBuilder command =
        new ProcessBuilder(
                home.resolve("runtime/bin/java").toString(),
                "-XX:AOTCacheOutput=" + cache,
                "-jar",
                home.resolve("lull.jar").toString(),
                "--config=" + Path.of(arguments[1]).toAbsolutePath())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    command.environment().put("PORT", String.valueOf(port));

    Process gateway = command.start();
    try {
      while (gateway.isAlive() && !Files.readString(log).contains("Console:")) {
        Thread.sleep(100);
      }
      sendTraffic("http://127.0.0.1:" + port);
    } catch (Exception e) {
      throw new IllegalStateException("the training run failed; see " + log, e);
    } finally {
      gateway.destroy();
      gateway.waitFor();
    }
    if (Files.notExists(cache)) {
      throw new IllegalStateException("the training run wrote no cache; see " + log);
    }
  }

  private static void sendTraffic(String gateway) throws Exception {
    System.setProperty("http.maxConnections", String.valueOf(SENDERS));
    Instant end = Instant.now().plus(LENGTH);
    Callable<String> sender =
        () -> {
          while (Instant.now().isBefore(end)) {
            call(gateway + "/ingest/app", chance(500) == 0 ? list() : event());
          }
          return call(gateway + "/api/status", "") + call(gateway + "/metrics", "");
        };
    ExecutorService senders = Executors.newFixedThreadPool(SENDERS);
    try {
      for (Future<String> sent : senders.invokeAll(Collections.nCopies(SENDERS, sender))) {
        sent.get();
      }
    } finally {
      senders.shutdown();
    }
  }

  private static String list() {
    return Stream.generate(TrainingRun::event)
        .limit(100)
        .collect(Collectors.joining(",", "[", "]"));
  }

  private static String event() {
    return """
        {"event_type": "%s", "entity_id": "e-%d", %s
         "data": {"state": %d, "title": "Notes", "by": {"id": "u-7"}, "changed": ["body", "title"]}}"""
        .formatted(
            TYPES.get(chance(TYPES.size())),
            chance(1_000),
            chance(2) == 0 ? "" : "\"event_id\": \"" + UUID.randomUUID() + "\",",
            chance(2));
  }

  /** Posts the body, or gets the URL if the body is empty. Throws unless it is answered 2xx. */
  private static String call(String url, String body) throws IOException {
    HttpURLConnection request = (HttpURLConnection) URI.create(url).toURL().openConnection();
    if (body.isEmpty()) {
      request.setRequestProperty("Authorization", "Bearer training");
    } else {
      request.setRequestProperty("Content-Type", "application/json");
      request.setDoOutput(true);
      request.getOutputStream().write(body.getBytes(UTF_8));
    }
    try (InputStream answer = request.getInputStream()) {
      return new String(answer.readAllBytes(), UTF_8);
    }
  }

  private static int chance(int outOf) {
    return ThreadLocalRandom.current().nextInt(outOf);
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0)) {
      return socket.getLocalPort();
    }
  }
}
