package dev.lull.source.http;

import dev.lull.source.body.BodyFormats;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.JsonTemplate;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.Reply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An answer that a source has been configured to give, and the condition under which it does. */
public final class Answer {

  private static final Key<Setting> WHEN =
      Key.of(
          "when",
          Kind.TEXT.unread(),
          "The condition on the request under which this is the answer.");
  static final Key<Setting> BODY =
      Key.of("body", Kind.JSON.unread(), "A template of text, or YAML that is sent as JSON.");
  private static final Key<String> CONTENT_TYPE =
      Key.of(
          "content_type", Kind.TEXT, "The body's type: by default text/plain, or JSON for YAML.");
  private static final Key<Map<String, Setting>> HEADERS =
      Key.of(
          "headers", Kind.TEXT.unread().byName(), "Further headers of the answer, as templates.");
  private static final Key<Integer> STATUS =
      Key.of("status", Kind.integer(200, 299), "The status of success.").orElse("202");

  static final Keys HANDSHAKE_KEYS = Keys.of(WHEN.required(), BODY, CONTENT_TYPE, HEADERS);
  public static final Keys RESPOND_KEYS = Keys.of(WHEN, STATUS, BODY, CONTENT_TYPE, HEADERS);

  private static final Pattern RUNS_IN_BROWSER = Pattern.compile("html|xml|script");

  private final int status;
  private final @Nullable Expression when;
  private final @Nullable Function<Expression.Scope, String> body;
  private final String contentType;
  private final Map<String, Template> headers = new LinkedHashMap<>();
  private final boolean echoes;

  private Answer(Section section, int status, Vocabulary vocabulary) {
    this.status = status;
    when =
        section
            .find(WHEN)
            .map(written -> written.as(text -> new Expression(text, vocabulary)))
            .orElse(null);
    Optional<Setting> written = section.find(BODY);
    boolean isTree = written.filter(it -> it.isMap() || it.isList()).isPresent();
    contentType =
        section
            .find(CONTENT_TYPE)
            .orElse(isTree ? "application/json" : "text/plain; charset=utf-8");
    Template text = isTree ? null : written.map(it -> Templates.text(it, vocabulary)).orElse(null);
    if (isTree) {
      body = asJson(Templates.tree(written.orElseThrow(), vocabulary));
    } else {
      body = text == null ? null : filled(text, BodyFormats.mediaType(contentType));
    }
    section
        .find(HEADERS)
        .orElse(Map.of())
        .forEach((name, value) -> headers.put(name, Templates.text(value, vocabulary)));
    echoes = isTree || (text != null && !text.isConstant());
  }

  /** An entry of {@code respond}. */
  public static Answer success(Section section, Vocabulary vocabulary) {
    Answer answer = new Answer(section, section.require(STATUS), vocabulary);
    if (answer.status == 204 && answer.body != null) {
      throw section.error(BODY, "cannot go with the status 204");
    }
    section.rejectUnknownKeys();
    return answer;
  }

  static Answer handshake(Section section, Vocabulary vocabulary, boolean open) {
    section.require(WHEN);
    Answer answer = new Answer(section, 200, vocabulary);
    if (open
        && answer.echoes
        && RUNS_IN_BROWSER.matcher(BodyFormats.mediaType(answer.contentType)).find()) {
      throw section.error(
          CONTENT_TYPE,
          "would let a stranger's text run in a browser; an open handshake echoes as text/plain or JSON");
    }
    return answer;
  }

  public boolean alwaysApplies() {
    return when == null;
  }

  boolean applies(Inbound request) {
    return when == null || when.holds(request);
  }

  /** Whether no body is configured, so that the receipt is sent as the body. */
  boolean sendsReceipt() {
    return body == null && status != 204;
  }

  Reply fill(Inbound request) {
    Map<String, String> filled = new LinkedHashMap<>();
    filled.put("X-Content-Type-Options", "nosniff");
    filled.put("Content-Security-Policy", "sandbox");
    headers.forEach((name, value) -> filled.put(name, value.text(request, Escape.HEADER)));
    return new Reply(status, contentType, body == null ? "" : body.apply(request), filled);
  }

  private static Function<Expression.Scope, String> filled(Template text, String mediaType) {
    if (mediaType.endsWith("json")) {
      return text.isAlone() ? asJson(text::value) : scope -> text.text(scope, Escape.JSON);
    }
    if (mediaType.equals(BodyFormats.FORM)) {
      return scope -> text.text(scope, Escape.FORM);
    }
    return scope -> text.text(scope, mediaType.endsWith("ml") ? Escape.XML : Escape.PLAIN);
  }

  private static Function<Expression.Scope, String> asJson(JsonTemplate template) {
    return scope -> template.value(scope).toString();
  }
}
