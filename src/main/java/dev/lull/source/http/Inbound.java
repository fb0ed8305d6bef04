package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.body.BodyFormats;
import dev.lull.source.body.Forms;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression;
import dev.lull.support.http.Problem;
import dev.lull.support.http.RequestHead;
import dev.lull.support.http.Token;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonValues;
import dev.lull.support.text.InvalidInputException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.eclipse.jetty.util.URIUtil;
import org.jspecify.annotations.Nullable;

/** A request with its body, which is inflated and parsed only when something asks for it. */
public final class Inbound implements Expression.Scope {

  /** What a source's expressions see of a request, beside {@code body}. */
  public static final List<String> NAMES =
      List.of("headers", "query", "path", "method", "content_type", "received_at");

  private static final int RECORDED_CHARS = 1000;

  /** A shorter token is not masked, since it would be part of too many words. */
  private static final int SHORTEST_TOKEN = 4;

  /** Parsing takes many times a body's size, so only this much is parsed before authentication. */
  private static final int MOST_UNAUTHENTICATED = 4 << 20;

  private final RequestHead head;
  private final byte[] raw;
  private final RequestDecoder decoder;
  private final int maxBody;
  private final long memoryReserved;
  private long memoryNeeded;
  private final Map<String, @Nullable Object> named = new HashMap<>();
  private byte @Nullable [] inflated;
  private @Nullable List<Json> values;
  private boolean tooLargeToParse;
  private Step step = Step.CREDENTIAL;

  /** How far a request has come. */
  enum Step {
    METHOD,
    CREDENTIAL,
    HANDSHAKE,
    BODY,
    MAP,
    RESPOND
  }

  Inbound(RequestHead head, byte[] raw, RequestDecoder decoder, int maxBody, long memoryReserved) {
    this.memoryReserved = memoryReserved;
    this.head = head;
    this.raw = raw;
    this.decoder = decoder;
    this.maxBody = maxBody;
  }

  public RequestHead head() {
    return head;
  }

  /** The body as it was sent, which is what senders sign. */
  public byte[] raw() {
    return raw;
  }

  /** What follows {@code /ingest/NAME} in the path, as it was sent. */
  public String restOfPath() {
    int rest = head.rawPath().indexOf('/', "/ingest/".length());
    return rest < 0 ? "" : head.rawPath().substring(rest);
  }

  /** The body's one value; a list if it has several; null if it cannot be read. */
  public Json bodyOrNull() {
    try {
      return values().size() == 1 ? values().get(0) : Json.of(values());
    } catch (InvalidInputException | Problem unreadable) {
      // Whatever needs the body itself meets the same error, once the sender is known.
      return Json.NULL;
    }
  }

  @Override
  public @Nullable Object get(String name) {
    if (!named.containsKey(name)) {
      named.put(name, compute(name));
    }
    return named.get(name);
  }

  /** What the body and its events have been found to cost so far. */
  long memoryNeeded() {
    return memoryNeeded;
  }

  /** Notes the cost of this much text in this many events, and fails if less is reserved. */
  void requireMemory(long size, int events) {
    memoryNeeded = Math.max(memoryNeeded, MemoryBudget.cost(size, events));
    checkMemory();
  }

  /** Fails if too little is reserved, which an expression may have taken for an unreadable body. */
  void checkMemory() {
    if (memoryNeeded > memoryReserved) {
      throw Problem.overloaded();
    }
  }

  Step step() {
    return step;
  }

  void reach(Step next) {
    step = next;
    if (tooLargeToParse && isAuthenticated()) {
      tooLargeToParse = false;
      named.remove("body");
    }
  }

  /** Refuses a request whose credential may be in a body that was too large to look into. */
  void requireRead() {
    if (tooLargeToParse) {
      throw tooLargeToAuthenticate();
    }
  }

  boolean isAuthenticated() {
    return step.compareTo(Step.CREDENTIAL) > 0;
  }

  /** The part of the body that is recorded with a refusal; null if there is nothing to read. */
  @Nullable String startOfBody() {
    byte[] body = head.header("Content-Encoding") == null ? raw : inflated;
    if (body == null || body.length == 0) {
      return null;
    }
    // Read further than is kept, so that no token is cut in half and missed.
    String start =
        withoutTokens(new String(body, 0, Math.min(body.length, 8 * RECORDED_CHARS), UTF_8));
    return start.substring(0, Math.min(start.length(), RECORDED_CHARS));
  }

  /** Masks the tokens of the head in a text, since some senders repeat theirs in the body. */
  String withoutTokens(String text) {
    List<@Nullable String> tokens = new ArrayList<>();
    tokens.add(Token.presented(head, "Bearer"));
    tokens.add(Token.basicPassword(head));
    decoder.hidden().headers().forEach(name -> tokens.add(head.header(name)));
    try {
      decoder.hidden().parameters().forEach(name -> head.query(name).ifPresent(tokens::add));
    } catch (Problem unreadable) {
      // Then the query held no token that admitted the request.
    }
    String rest = text;
    for (String token : tokens) {
      if (token != null && token.length() >= SHORTEST_TOKEN) {
        rest = rest.replace(token, "[token]").replace(Escape.FORM.apply(token), "[token]");
      }
    }
    return rest;
  }

  /** The body, inflated. */
  byte[] bytes() {
    if (inflated == null) {
      inflated =
          ContentEncoding.inflate(raw, head.header("Content-Encoding"), maxBody, this::checkLength);
    }
    return inflated;
  }

  String contentType() {
    return requireNonNullElse(head.header("Content-Type"), "");
  }

  boolean isXml() {
    return BodyFormats.isXml(bytes(), contentType());
  }

  List<Json> values() {
    if (values == null) {
      values = parse();
      // CSV repeats its names in each row, and so grows by more than the estimate allows for.
      requireMemory(values.stream().mapToLong(Json::length).sum(), 0);
    }
    return values;
  }

  void replaceValues(List<Json> others) {
    values = others;
    named.remove("body");
  }

  /** Visits each of the body's values, or its elements if it is an array. */
  void forEachItem(Consumer<Json> visitor) {
    for (Json value : values()) {
      if (value.isArray()) {
        value.elements().forEach(visitor);
      } else {
        visitor.accept(value);
      }
    }
  }

  private void checkLength(int length) {
    if (!isAuthenticated() && length > MOST_UNAUTHENTICATED) {
      tooLargeToParse = true;
      throw tooLargeToAuthenticate();
    }
    requireMemory(length, 0);
  }

  private static Problem tooLargeToAuthenticate() {
    return Problem.tooLarge("a body that must be parsed to check its credential may be 4 MB");
  }

  private List<Json> parse() {
    if (head.method().equals("GET")) {
      Map<String, Json> fields =
          Forms.urlEncoded(requireNonNullElse(head.rawQuery(), ""), UTF_8).get().members();
      fields.keySet().retainAll(query().keySet());
      return List.of(Json.of(fields));
    }
    return decoder.format() == RequestDecoder.Format.ANY
        ? BodyFormats.any(bytes(), contentType())
        : BodyFormats.jsonOrForm(bytes(), contentType());
  }

  private @Nullable Object compute(String name) {
    return switch (name) {
      case "body" -> JsonValues.of(bodyOrNull());
      case "headers" -> anyCase(without(head.headers(), decoder.hidden().headers()));
      case "query" -> anyCase(query());
      case "path" -> URIUtil.decodePath(restOfPath()).replaceAll("^/|/$", "");
      case "method" -> head.method();
      case "content_type" -> BodyFormats.mediaType(contentType());
      // Senders' own times are often whole seconds, and one of the same second must not seem older.
      case "received_at" -> Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
      default -> null;
    };
  }

  private Map<String, String> query() {
    return without(head.query(), decoder.hidden().parameters());
  }

  private static Map<String, String> without(Map<String, String> values, List<String> hidden) {
    for (String name : hidden) {
      values.keySet().removeIf(name::equalsIgnoreCase);
    }
    return values;
  }

  private static Map<String, String> anyCase(Map<String, String> values) {
    Map<String, String> sorted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    sorted.putAll(values);
    return sorted;
  }
}
