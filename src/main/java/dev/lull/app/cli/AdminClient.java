package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** Calls a gateway's admin API. It uses the JDK's older client, which starts much faster. */
final class AdminClient {

  /**
   * After this many pages a search has scanned a million rows, and the user is told that it is
   * slow.
   */
  private static final int SLOW_PAGES = 50;

  private final String url;
  private final boolean isConfigured;
  private final String token;

  /**
   * @param isConfigured whether the URL comes from the gateway's own file, and not from the user
   */
  AdminClient(String url, boolean isConfigured, String token) {
    this.isConfigured = isConfigured;
    this.url = url.replaceFirst("/+$", "");
    this.token = token;
  }

  /** Appends a query of alternating names and values to a path. Null values are left out. */
  static String path(String path, @Nullable Object... parameters) {
    StringBuilder target = new StringBuilder(path);
    for (int i = 0; i < parameters.length; i += 2) {
      if (parameters[i + 1] != null) {
        target
            .append(target.indexOf("?") < 0 ? '?' : '&')
            .append(parameters[i])
            .append('=')
            .append(Escape.URL.apply(String.valueOf(parameters[i + 1])));
      }
    }
    return target.toString();
  }

  Json get(String path) {
    return call("GET", path, null);
  }

  Json post(String path, Json body) {
    return call("POST", path, body.toString().getBytes(UTF_8));
  }

  Json call(String method, String path, byte @Nullable [] body) {
    try (InputStream in = open(method, path, body)) {
      return Json.trusted(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw unreachable(e);
    }
  }

  /** Follows a list's pages until it ends or has given this many items. */
  List<Json> list(String path, long limit, Runnable whenSlow) {
    List<Json> items = new ArrayList<>();
    Json after = Json.NULL;
    int pages = 0;
    do {
      if (++pages == SLOW_PAGES) {
        whenSlow.run();
      }
      Json page =
          get(
              path(
                  path,
                  "limit",
                  Math.min(limit - items.size(), 1000),
                  "after",
                  after.isNull() ? null : after.asText()));
      page.at("items").elements().forEach(items::add);
      after = page.at("next");
    } while (!after.isNull() && items.size() < limit);
    return items;
  }

  /** Repeats a deletion that the gateway does in batches, and returns the total. */
  long deleteAll(String path) {
    long count = 0;
    Json progress;
    do {
      progress = call("DELETE", path, null);
      count += progress.at("count").asLong();
    } while (progress.at("more").asText().equals("true"));
    return count;
  }

  InputStream open(String method, String path, byte @Nullable [] body) throws IOException {
    if (!url.matches("https?://[^\\s/]+(/\\S*)?")) {
      throw new InvalidInputException("the gateway's URL should look like http://127.0.0.1:8000");
    }
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url + path).toURL().openConnection();
    if (isConfigured && connection instanceof HttpsURLConnection https) {
      LocalTls.trustIfLocal(https);
    }
    connection.setRequestMethod(method);
    connection.setConnectTimeout(5000);
    // An erasure has no time limit, since it reads all of a source's events.
    connection.setReadTimeout(path.equals("/api/erase") ? 0 : 90_000);
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "*/*");
    connection.setRequestProperty("Authorization", "Bearer " + token);
    if (body != null) {
      connection.setDoOutput(true);
      // Streaming also keeps the client from quietly sending a POST twice.
      connection.setFixedLengthStreamingMode(body.length);
      connection.setRequestProperty("Content-Type", "application/json");
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body);
      }
    }
    if (connection.getResponseCode() / 100 != 2) {
      throw new InvalidInputException(refusal(connection));
    }
    return connection.getInputStream();
  }

  InvalidInputException unreachable(IOException cause) {
    if (cause instanceof SocketTimeoutException) {
      return new InvalidInputException(
          "the gateway at " + url + " did not answer in time, and may yet do what was asked");
    }
    return new InvalidInputException(
        "no gateway at " + url + " (" + cause.getMessage() + "); start it, or name it with --url");
  }

  private String refusal(HttpURLConnection connection) throws IOException {
    if (connection.getResponseCode() == 401) {
      return "the gateway at "
          + url
          + " wants its admin token; run this where it runs, or set LULL_ADMIN_TOKEN";
    }
    if (!String.valueOf(connection.getContentType()).startsWith("application/problem+json")) {
      return url
          + " answered "
          + connection.getResponseCode()
          + ", and does not look like a gateway";
    }
    try (InputStream in = connection.getErrorStream()) {
      return Text.brief(
          JsonReader.parse(new String(in.readAllBytes(), UTF_8)).at("detail").asText(), 1000);
    }
  }
}
