package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.message.BasicHeader;
import org.jspecify.annotations.Nullable;

/** An answer, with its body up to the caller's limit. */
public final class Response {

  private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);
  private static final int EXCERPT = 2000;

  /** A Retry-After of this many seconds would be 31 years, so it is meant as an epoch time. */
  private static final double FIRST_EPOCH_TIME = 1e9;

  private final int status;
  private final Header[] headers;
  private final byte[] body;
  private final boolean cut;

  Response(int status, Header[] headers, byte[] body, boolean cut) {
    this.status = status;
    this.headers = headers;
    this.body = body;
    this.cut = cut;
  }

  /** A response that was written down, with each header as {@code Name: value}. */
  public static Response of(int status, List<String> headers, byte[] body) {
    return new Response(
        status, headers.stream().map(Response::parseHeader).toArray(Header[]::new), body, false);
  }

  public int status() {
    return status;
  }

  public boolean isSuccess() {
    return status / 100 == 2;
  }

  /** Names match in any case, and a repeated header's values are joined by commas. */
  public Map<String, String> headers() {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : headers) {
      byName.merge(header.getName(), header.getValue(), (first, next) -> first + ", " + next);
    }
    return byName;
  }

  public @Nullable String header(String name) {
    return headers().get(name);
  }

  public byte[] body() {
    return body;
  }

  /** Whether only the start of the body is here. */
  public boolean isCut() {
    return cut;
  }

  /** The body in its own charset. Bytes that are not in it are an {@link InvalidInputException}. */
  public String text() {
    return Text.decode(body, charset());
  }

  /** The body as JSON if it is that, and else as a string. */
  public Json json() {
    String text = text();
    try {
      return JsonReader.parse(text);
    } catch (InvalidInputException notJson) {
      return Json.of(text);
    }
  }

  /**
   * A summary such as "HTTP 404". That of a redirect says where it leads. It quotes nothing of the
   * body.
   */
  public String summary() {
    if (status / 100 != 3) {
      return "HTTP " + status;
    }
    String location = header("Location");
    // The login and query of the location are left out, since they may repeat a secret.
    String target =
        location == null
            ? ""
            : " to "
                + Text.brief(location, 300)
                    .replaceFirst("//[^/?#]*@", "//")
                    .replaceFirst("[?#].*", "?...");
    return "HTTP " + status + target + " (redirects are not followed)";
  }

  /** The start of the body, as one line. */
  public String excerpt() {
    // Far more is decoded than is kept, so that a secret at the cut is still found and masked.
    byte[] start = Arrays.copyOf(body, Math.min(body.length, 8 * EXCERPT));
    return Text.brief(new String(start, charset()), EXCERPT);
  }

  /**
   * How long {@code Retry-After} asks to wait, up to a day, or zero without it. It may give
   * seconds, a date, or an epoch time in seconds or milliseconds.
   */
  public Duration retryAfter() {
    String value = headers().getOrDefault("Retry-After", "").strip();
    Instant date = DateUtils.parseStandardDate(value);
    Duration wait = date == null ? Duration.ZERO : Duration.between(Instant.now(), date);
    if (value.matches("\\d{1,13}(\\.\\d+)?")) {
      double number = Double.parseDouble(value);
      long millis = Math.round(number < FIRST_EPOCH_TIME * 1000 ? number * 1000 : number);
      wait =
          Duration.ofMillis(
              number < FIRST_EPOCH_TIME ? millis : millis - System.currentTimeMillis());
    }
    return wait.isNegative() ? Duration.ZERO : Times.shorter(wait, LONGEST_RETRY_AFTER);
  }

  private static Header parseHeader(String line) {
    String[] parts = line.split(":", 2);
    if (parts.length < 2) {
      throw new InvalidInputException(
          "a header is written \"Name: value\", and an empty line comes before the body");
    }
    return new BasicHeader(parts[0].strip(), parts[1].strip());
  }

  private Charset charset() {
    return ContentType.getCharset(ContentType.parseLenient(header("Content-Type")), UTF_8);
  }
}
