package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes requests from {@code method, url, headers, payload} and {@code format}. */
public final class RequestTemplate {

  public static final Key<Setting> METHOD =
      Key.of("method", Kind.TEXT.unread(), "The HTTP method, or a template of it.");
  public static final Key<Setting> URL =
      Key.of(
              "url",
              Kind.TEXT.unread(),
              "Where to send. Its path and query are a template, and a login in it is sent as Basic.")
          .required();
  public static final Key<Map<String, Setting>> HEADERS =
      Key.of(
          "headers", Kind.TEXT.unread().byName(), "Headers by name. Their values are templates.");

  public static final Keys KEYS =
      Keys.of(METHOD, URL, HEADERS, BodyTemplate.PAYLOAD, BodyTemplate.FORMAT);

  private static final List<String> METHODS =
      List.of("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS");
  private static final Pattern HEADER_NAME =
      Pattern.compile("(?i)(?!(content-length|transfer-encoding)$)[\\w!#$%&'*+.^`|~-]+");
  private static final int MAX_HEADER = 64 << 10;
  private static final int LONG_TEXT = 1 << 20;

  private final Template method;
  private final UrlTemplate url;
  private final @Nullable String login;
  private final Map<String, Template> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final BodyTemplate body;

  /** Without a payload, a POST, PUT or PATCH sends what its scope has as {@code root}, if any. */
  public RequestTemplate(Section section, Vocabulary vocabulary, String defaultMethod) {
    this.method =
        section
            .find(METHOD)
            .map(setting -> readMethod(setting, vocabulary))
            .orElseGet(() -> new Template(defaultMethod, vocabulary));
    this.url =
        section
            .require(URL)
            .blame(() -> new UrlTemplate(Templates.text(section.require(URL), vocabulary)));
    this.login = Origin.authorization(url.sample());
    section
        .find(HEADERS)
        .ifPresent(all -> all.forEach((name, value) -> readHeader(name, value, vocabulary)));
    Template type = headers.remove("Content-Type");
    this.body =
        new BodyTemplate(section, vocabulary, type == null ? null : type.literals().get(0).strip());
    boolean mayHaveBody =
        !method.isConstant() || Request.WITH_BODY.contains(method(method.literals().get(0)));
    if (!body.hasPayload && mayHaveBody && body.needsPayload(vocabulary.isList())) {
      throw section.error("a body of " + body.contentType + " needs a payload");
    }
    if (section.has(OAuth2.KEY) && (login != null || headers.containsKey("Authorization"))) {
      throw section.error(
          OAuth2.KEY, "would replace the login in url or the Authorization header; leave one out");
    }
  }

  public Origin origin() {
    return Origin.of(url.sample());
  }

  /** Whether a header that is named like a credential differs from one request to the next. */
  public boolean hasVaryingLogin() {
    return headers.entrySet().stream()
        .anyMatch(
            header -> Secrets.isCredentialName(header.getKey()) && !header.getValue().isConstant());
  }

  /** Fails with an {@link InvalidInputException} that names the setting at fault. */
  public Request fill(Scope scope) {
    Request request =
        new Request(
            in("method", () -> method(method.text(scope))), in("url", () -> url.fill(scope)));
    if (login != null) {
      request.header("Authorization", login);
    }
    headers.forEach(
        (name, template) -> {
          String value = in("headers." + name, () -> header(template, scope));
          if (!value.isEmpty() || template.isConstant()) {
            request.header(name, value);
          }
        });
    boolean needsBody = request.needsBody();
    String text = needsBody || body.hasPayload ? payload(scope) : null;
    if (text != null || needsBody) {
      request.body(body.contentType, utf8(text == null ? body.nothing() : text));
    }
    return request;
  }

  private @Nullable String payload(Scope scope) {
    try {
      return body.fill(scope);
    } catch (InvalidInputException e) {
      throw e.at("payload");
    }
  }

  /** For wide text, {@code getBytes} alone takes three bytes a character before it knows better. */
  static byte[] utf8(String text) {
    if (text.length() < LONG_TEXT) {
      return text.getBytes(UTF_8);
    }
    // A lone surrogate is sent as one question mark.
    int length =
        text.codePoints()
            .map(
                c ->
                    c < 0x80 || Character.getType(c) == Character.SURROGATE
                        ? 1
                        : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4)
            .sum();
    ByteBuffer bytes = ByteBuffer.allocate(length);
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(CharBuffer.wrap(text), bytes, true);
    return bytes.array();
  }

  private static <T> T in(String key, Supplier<T> work) {
    try {
      return work.get();
    } catch (InvalidInputException e) {
      throw e.at(key);
    }
  }

  private static Template readMethod(Setting setting, Vocabulary vocabulary) {
    Template template = Templates.text(setting, vocabulary);
    if (template.isConstant()) {
      setting.as(RequestTemplate::method);
    }
    return template;
  }

  private static String method(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    if (!METHODS.contains(name)) {
      throw new InvalidInputException("expected one of " + String.join(", ", METHODS));
    }
    return name;
  }

  private static String header(Template template, Scope scope) {
    String value = template.text(scope, Escape.HEADER).strip();
    if (value.getBytes(UTF_8).length > MAX_HEADER) {
      throw new InvalidInputException("it would be longer than 64 KB");
    }
    return value;
  }

  private void readHeader(String name, Setting value, Vocabulary vocabulary) {
    if (!HEADER_NAME.matcher(name).matches()) {
      throw value.error("is not a header that can be set");
    }
    Template template = Templates.text(value, vocabulary);
    String fixed = String.join("x", template.literals()).strip();
    if (!fixed.matches("\\P{Cc}*")) {
      throw value.error("a header's value must be one line, with no control characters");
    }
    if (Secrets.isCredentialName(name) && template.isConstant()) {
      Secrets.add(fixed.replaceFirst("^\\p{Alpha}+ ", ""));
    }
    if (name.matches("(?i)host|content-type") && !template.isConstant()) {
      throw value.error("must be fixed text");
    }
    if (name.equalsIgnoreCase("Content-Type")
        && fixed.matches("(?i)multipart/.*|.*charset=(?!\"?utf-?8).*")) {
      throw value.error("a body is sent in one part, and in UTF-8");
    }
    if (headers.put(name, template) != null) {
      throw value.error("is repeated; the names of headers match in any case");
    }
  }
}
