package dev.lull.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Talks to a gateway over real HTTP. */
public class Client {

  public static final String ADMIN_TOKEN = "test-admin-token";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port;

  public record Answer(int status, HttpHeaders headers, String body) {
    public Json json() {
      return JsonReader.parse(body);
    }

    public String detail() {
      return json().at("detail").asText();
    }

    public List<Json> list(String member) {
      assertThat(status).as(body).isEqualTo(200);
      return Json.trusted(body).at(member).elements().toList();
    }
  }

  public Client(int port) {
    this.port = port;
  }

  /** JSON written with single quotes, which read better in Java. */
  public static String json(String singleQuoted, Object... arguments) {
    return singleQuoted.replace('\'', '"').formatted(arguments);
  }

  /** An event of type "e". */
  public static String event(String entity, Object n) {
    return json("{'event_type':'e','entity_id':'%s','data':{'n':%s}}", entity, n);
  }

  /** The text at one path in each value. */
  public static List<String> each(List<Json> values, String... path) {
    return values.stream().map(value -> value.at(path).asText()).toList();
  }

  public int port() {
    return port;
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  /** Headers are alternating names and values. */
  public Answer send(String method, String path, byte[] body, String... headers) {
    return send(Duration.ofSeconds(60), method, path, body, headers);
  }

  public Answer send(Duration timeout, String method, String path, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url() + path))
            .timeout(timeout)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    try {
      HttpResponse<String> response =
          http.send(
              (headers.length == 0 ? request : request.headers(headers)).build(),
              HttpResponse.BodyHandlers.ofString());
      return new Answer(response.statusCode(), response.headers(), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public Answer get(String path, String... headers) {
    return send("GET", path, new byte[0], headers);
  }

  public Answer post(String path, String body, String... headers) {
    return send("POST", path, body.getBytes(UTF_8), headers);
  }

  /** Posts to a source, expects a 202, and gives the receipt. */
  public Json ingest(String source, String body, String... headers) {
    Answer answer = post("/ingest/" + source, body, headers);
    assertThat(answer.status()).as(answer.body()).isEqualTo(202);
    return answer.json();
  }

  public Answer admin(String method, String path, String body) {
    return send(
        method,
        "/api" + path,
        body.getBytes(UTF_8),
        "Authorization",
        "Bearer " + ADMIN_TOKEN,
        "Content-Type",
        "application/json");
  }

  /** The items of one page of the admin API. */
  public List<Json> items(String path) {
    return admin("GET", path, "").list("items");
  }

  /** The released events that fit a query, oldest first. */
  public List<Json> events(String query) {
    List<Json> events = new ArrayList<>(items("/events?limit=1000&" + query));
    Collections.reverse(events);
    return events;
  }

  /** Waits until exactly this many fit. */
  public List<Json> awaitEvents(String query, int count) {
    Wait.until(() -> assertThat(events(query)).hasSize(count));
    return events(query);
  }

  public Json sink(String name) {
    return items("/sinks").stream()
        .filter(sink -> sink.at("name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Waits until a sink owes nothing. */
  public void awaitDrained(String sink) {
    Wait.until(() -> assertThat(sink(sink).at("backlog")).hasToString("0"));
  }

  public void flushAll() {
    admin(
        "POST",
        "/pending/flush",
        Json.object("ids", each(items("/pending?limit=1000"), "id")).toString());
  }

  public double metric(String series) {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElse(Double.NaN);
  }
}
