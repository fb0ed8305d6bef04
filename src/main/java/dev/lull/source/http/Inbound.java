package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.expression.Expression;
import dev.lull.http.Problem;
import dev.lull.json.Json;
import dev.lull.json.JsonReader;
import dev.lull.source.Draft;
import dev.lull.source.LullFormat;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.MimeTypes;
import org.jspecify.annotations.Nullable;

/** An authenticated request with its body, which is decoded only as far as a sender asks. */
public final class Inbound implements Expression.Scope {

  private static final Pattern JSON_START = Pattern.compile("\\s*[{\\[]");

  private final Map<String, String> headers;
  private final Supplier<Map<String, String>> query;
  private final byte[] body;
  private @Nullable List<Json> values;

  /** The headers are by lower-case name, and the body is inflated. */
  public Inbound(Map<String, String> headers, Supplier<Map<String, String>> query, byte[] body) {
    this.headers = headers;
    this.query = query;
    this.body = body;
  }

  public @Nullable String header(String name) {
    return headers.get(name.toLowerCase(Locale.ROOT));
  }

  public String requireHeader(String name) {
    String value = header(name);
    if (value == null || value.isBlank()) {
      throw new InvalidInputException("the " + name + " header is missing");
    }
    return value;
  }

  public Map<String, String> headers() {
    return headers;
  }

  public Map<String, String> query() {
    return query.get();
  }

  public byte[] bytes() {
    return body;
  }

  /** The media type in lower case, without parameters; empty if none was sent. */
  public String mediaType() {
    return contentType().split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
  }

  public String text() {
    return Text.decode(body, charset());
  }

  /** The JSON values of the body, whatever it claims to be; or, for a real form, one object. */
  public List<Json> values() {
    if (values == null) {
      // The parts of a form may be binary, so only the start can be read as text here.
      String start = new String(body, 0, Math.min(body.length, 100), UTF_8);
      values =
          isForm("multipart/form-data", start)
              ? List.of(Forms.multipart(body, contentType()))
              : parse(text());
    }
    return values;
  }

  /** Visits the values, and of those that are arrays the elements. */
  public void forEachItem(Consumer<Json> visitor) {
    for (Json value : values()) {
      if (value.isArray()) {
        value.elements().forEach(visitor);
      } else {
        visitor.accept(value);
      }
    }
  }

  /** The body of a sender that posts one object a request. */
  public Json object() {
    if (values().size() != 1 || !values().get(0).isObject()) {
      throw new InvalidInputException("expected one JSON object as the body");
    }
    return values().get(0);
  }

  /** Like {@link #object}, for senders that may put it in the {@code payload} field of a form. */
  public Json objectOrFormPayload() {
    Json payload = mediaType().equals(Forms.URL_ENCODED) ? object().at("payload") : Json.NULL;
    if (payload.isString()) {
      values = List.of(JsonReader.parse(payload.asText()));
    }
    return object();
  }

  public void forEachInLullFormat(Consumer<Draft> events) {
    forEachItem(item -> events.accept(LullFormat.draft(item)));
  }

  /**
   * Names match in any case. Tokens are left out, so that {@code data: query} does not leak one.
   */
  @Override
  public Object get(String name) {
    Map<String, String> visible = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    visible.putAll(name.equals("headers") ? headers : query());
    List.of("authorization", "token", "access_token", "x-goog-channel-token")
        .forEach(visible::remove);
    return visible;
  }

  private List<Json> parse(String text) {
    if (text.isBlank()) {
      throw new InvalidInputException("the body is empty");
    }
    if (isForm(Forms.URL_ENCODED, text)) {
      return List.of(Forms.urlEncoded(text, charset()));
    }
    List<Json> parsed = JsonReader.parseAll(text, Decoded.MAX_EVENTS + 1);
    if (parsed.size() > Decoded.MAX_EVENTS) {
      throw Decoded.tooManyEvents();
    }
    return parsed;
  }

  /** Clients often label JSON as a form. */
  private boolean isForm(String kind, String start) {
    return mediaType().equals(kind) && !JSON_START.matcher(start).lookingAt();
  }

  private String contentType() {
    return headers.getOrDefault("content-type", "");
  }

  private Charset charset() {
    String name = MimeTypes.getCharsetFromContentType(contentType());
    try {
      return name == null ? UTF_8 : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new Problem(
          415, "the charset \"" + Text.brief(String.valueOf(name), 40) + "\" is not known");
    }
  }
}
