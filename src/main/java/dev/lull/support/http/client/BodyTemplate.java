package dev.lull.support.http.client;

import static java.util.stream.Collectors.joining;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Escape;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.JsonTemplate;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Values;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's body, in the form that its Content-Type says. */
final class BodyTemplate {

  enum Format {
    JSON("application/json"),
    FORM(Request.FORM),
    TEXT("text/plain; charset=utf-8"),
    NDJSON("application/x-ndjson");

    final String contentType;

    Format(String contentType) {
      this.contentType = contentType;
    }
  }

  static final Key<Setting> PAYLOAD =
      Key.of("payload", Kind.JSON.unread(), "A template of the body: any YAML, or one string.");
  static final Key<Format> FORMAT =
      Key.of(
          "format",
          Kind.oneOf(Format.class),
          "How the payload is written. By default the Content-Type in headers says, else json.");

  private static final int MAX_FORM = 32 << 20;

  final String contentType;
  final boolean hasPayload;

  private final Format format;
  private final JsonTemplate value;

  /** {@code header} is the Content-Type that the user gave. */
  BodyTemplate(Section section, Vocabulary vocabulary, @Nullable String header) {
    Setting payload = section.find(PAYLOAD).orElse(null);
    boolean isText = payload != null && payload.json().isString();
    String type = header == null ? "" : header.toLowerCase(Locale.ROOT).replaceFirst("\\s*;.*", "");
    Format implied = implied(type);
    Format wanted =
        section
            .find(FORMAT)
            .orElse(
                implied != null ? implied : isText && header != null ? Format.TEXT : Format.JSON);
    this.hasPayload = payload != null;
    this.contentType = header == null ? wanted.contentType : header;
    Template text = payload != null && isText ? Templates.text(payload, vocabulary) : null;
    // A body that is given as finished text may have any Content-Type.
    boolean whole = wanted == Format.TEXT && text != null && (text.isConstant() || text.isAlone());
    if (implied != null && implied != wanted && !whole) {
      throw section.error(
          FORMAT,
          "the Content-Type in headers calls for "
              + Text.word(implied)
              + "; leave one of them out");
    }
    if (payload == null) {
      this.format = wanted;
      this.value = scope -> Values.json(scope.get("root"));
    } else if (isXml(type) || (type.equals("text/html") && isText)) {
      this.format = Format.TEXT;
      this.value = JsonTemplate.of(XmlBody.read(payload, vocabulary));
    } else if (wanted == Format.FORM && text != null && !text.isAlone()) {
      this.format = Format.TEXT;
      this.value = JsonTemplate.of(scope -> text.text(scope, Escape.FORM));
    } else {
      refuseMismatch(payload, wanted);
      this.format = wanted;
      this.value = Templates.tree(payload, vocabulary);
    }
  }

  /** The body; null if the payload is null, or there is neither a payload nor a {@code root}. */
  @Nullable String fill(Scope scope) {
    return write(value.value(scope));
  }

  /** The body to send for a null payload, if the method needs a body. */
  String nothing() {
    return hasPayload && format == Format.JSON ? "null" : "";
  }

  /** Whether the default body, which is JSON, would not be what the Content-Type says. */
  boolean needsPayload(boolean rootIsList) {
    return isXml(contentType.toLowerCase(Locale.ROOT).replaceFirst("\\s*;.*", ""))
        || (format == Format.FORM && rootIsList);
  }

  private @Nullable String write(Json filled) {
    if (filled.isNull()) {
      return null;
    }
    return switch (format) {
      case JSON -> filled.toString();
      case TEXT -> filled.asText();
      case NDJSON -> each(filled).map(line -> line + "\n").collect(joining());
      case FORM -> form(filled);
    };
  }

  private static @Nullable Format implied(String type) {
    if (type.matches(".*[/+-](ndjson|jsonl|jsonlines)")) {
      return Format.NDJSON;
    }
    if (type.contains("json")) {
      return Format.JSON;
    }
    if (type.equals(Request.FORM)) {
      return Format.FORM;
    }
    return isXml(type) ? Format.TEXT : null;
  }

  private static boolean isXml(String type) {
    return type.endsWith("/xml") || type.endsWith("+xml");
  }

  private static void refuseMismatch(Setting payload, Format format) {
    boolean isText = payload.json().isString();
    if ((format == Format.JSON || format == Format.NDJSON)
        && isText
        && payload.text().matches("(?s)\\s*\\[?\\s*\\{.*")) {
      throw payload.error(
          "this would be sent as one JSON string; write it as YAML, without the outer quotes");
    }
    if (format == Format.FORM && !isText && !payload.isMap()) {
      throw payload.error("a form needs names and values, as in {text: \"#{data.text}\"}");
    }
  }

  /** Writes a form. A list repeats its field's name, and an object is written as JSON. */
  private static String form(Json fields) {
    if (!fields.isObject()) {
      throw new InvalidInputException("a form needs an object");
    }
    StringBuilder text = new StringBuilder();
    fields.forEachMember(
        (name, value) -> {
          boolean flat = value.elements().noneMatch(item -> item.isObject() || item.isArray());
          (flat ? each(value) : Stream.of(value)).forEach(item -> addField(name, item, text));
        });
    return text.toString();
  }

  private static void addField(String name, Json value, StringBuilder form) {
    String field = Request.field(name, value.asText());
    // A long name that a long list repeats could make a form far larger than its event.
    if (form.length() + field.length() > MAX_FORM) {
      throw new InvalidInputException("the form would be larger than 32 MB");
    }
    form.append(form.isEmpty() ? "" : "&").append(field);
  }

  private static Stream<Json> each(Json value) {
    return value.isArray() ? value.elements() : Stream.of(value);
  }
}
