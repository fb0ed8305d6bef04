package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.expression.Escape;
import dev.lull.support.text.Secrets;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** A request to send. The names of its headers match in any case. */
public final class Request {

  static final String FORM = "application/x-www-form-urlencoded";

  static final List<String> WITH_BODY = List.of("POST", "PUT", "PATCH");

  private final String method;
  private final URI url;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private byte[] body = {};
  private LongConsumer beforeLoad = length -> {};

  public Request(String method, URI url) {
    this.method = method;
    this.url = url;
    headers.put("User-Agent", "Lull");
  }

  public static Request get(URI url) {
    return new Request("GET", url);
  }

  /** A POST of these fields. */
  public static Request form(URI url, Map<String, String> fields) {
    StringJoiner text = new StringJoiner("&");
    fields.forEach((name, value) -> text.add(field(name, value)));
    return new Request("POST", url).body(FORM, text.toString().getBytes(UTF_8));
  }

  static String field(String name, String value) {
    return Escape.FORM.apply(name) + "=" + Escape.FORM.apply(value);
  }

  /** The Authorization header for a login. Its encoded form becomes a secret. */
  static String basic(String login) {
    String encoded = Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
    Secrets.add(encoded);
    return "Basic " + encoded;
  }

  /** Sets a header, and returns this request. */
  public Request header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  /** Sets the body, and returns this request. */
  public Request body(String contentType, byte[] bytes) {
    body = bytes;
    return header("Content-Type", contentType);
  }

  /**
   * Sets what is called with the length of the answer's body before that is loaded into the heap,
   * and returns this request. The listener may wait for memory. What it throws reaches the sender.
   */
  public Request beforeLoad(LongConsumer listener) {
    beforeLoad = listener;
    return this;
  }

  LongConsumer beforeLoad() {
    return beforeLoad;
  }

  /** A copy that goes to another address, such as that of the next page. */
  public Request to(URI other) {
    Request copy = new Request(method, other);
    copy.headers.putAll(headers);
    copy.body = body;
    copy.beforeLoad = beforeLoad;
    return copy;
  }

  public String method() {
    return method;
  }

  /** Whether its method calls for a body, if only an empty one. */
  boolean needsBody() {
    return WITH_BODY.contains(method);
  }

  public URI url() {
    return url;
  }

  public Map<String, String> headers() {
    return headers;
  }

  public byte[] body() {
    return body;
  }
}
