package dev.lull.source.body;

import static java.util.Objects.requireNonNullElse;

import dev.lull.rules.event.Event;
import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Pieces;
import dev.lull.support.text.Text;
import dev.lull.support.text.WideText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.http.MultiPartConfig;
import org.eclipse.jetty.http.MultiPartFormData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Attributes;
import org.eclipse.jetty.util.UrlEncoded;

/** Turns a form into an object. A field that is repeated becomes an array. */
public final class Forms {

  private static final int MAX_FIELDS = 10_000;

  /** In UTF-8, what is beyond Latin-1 starts with this byte or a higher one. */
  private static final int FIRST_WIDE_BYTE = 0xc4;

  private static final Pattern WIDE = Pattern.compile("[^\\x00-\\xff]|%(?i:c[4-9a-f]|[d-f])");

  private final Members fields = new Members();
  private final Quoting quoting = new Quoting();
  private int count;

  private Forms() {}

  public static Supplier<Json> urlEncoded(String text, Charset charset) {

    Forms form = new Forms();
    try {
      // Each field is measured before it is decoded, and the whole text is never copied.
      for (int start = 0, end; start < text.length(); start = end + 1) {
        end = text.indexOf('&', start);
        end = end < 0 ? text.length() : end;
        checkLength(CharBuffer.wrap(text, start, end));
        String field = text.substring(start, end);
        field = start == 0 ? field.stripLeading() : field;
        field = end == text.length() ? field.stripTrailing() : field;
        if (!field.isEmpty()) {
          UrlEncoded.decodeTo(field, form::addField, charset);
        }
      }
    } catch (IllegalArgumentException e) {
      // The parser's own message is left out, since it quotes the form.
      throw new InvalidInputException(
          "the form is not valid: each % takes two hex digits, and they must spell "
              + charset.name());
    }
    return Json.later(form.fields.toJson());
  }

  static Supplier<Json> multipart(byte[] body, String contentType) {
    Forms form = new Forms();
    try (MultiPartFormData.Parts parts = parts(body, contentType)) {
      for (MultiPart.Part part : parts) {
        form.add(String.valueOf(part.getName()), form.value(part));
      }
    }
    return Json.later(form.fields.toJson());
  }

  private static void checkLength(CharSequence field) {
    if (field.length() > WideText.MAX_LENGTH) {
      long escapes = field.chars().filter(c -> c == '%').count();
      WideText.check("a field", field.length() - 2 * escapes, () -> WIDE.matcher(field).find());
    }
  }

  private static String text(byte[] content, String contentType) {
    WideText.check(
        "its text",
        content.length,
        () ->
            IntStream.range(0, content.length)
                .anyMatch(at -> (content[at] & 0xff) >= FIRST_WIDE_BYTE));
    return BodyFormats.text(content, contentType);
  }

  private static MultiPartFormData.Parts parts(byte[] body, String contentType) {
    MultiPartConfig inMemory =
        new MultiPartConfig.Builder()
            .maxParts(MAX_FIELDS)
            .maxSize(-1)
            .maxPartSize(-1)
            .maxMemoryPartSize(Integer.MAX_VALUE)
            .build();
    try {
      return MultiPartFormData.getParts(
          Content.Source.from(ByteBuffer.wrap(body)),
          new Attributes.Mapped(),
          contentType,
          inMemory);
    } catch (RuntimeException e) {
      String cause = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
      if (cause.contains("too many")) {
        throw tooManyFields();
      }
      throw new InvalidInputException("the multipart form is not valid: " + Text.brief(cause, 100));
    }
  }

  /**
   * A file that is not JSON becomes an object with its name, its type and its content in base64.
   */
  private Pieces value(MultiPart.Part part) {
    String label = part.getHeaders().get("Content-Type");
    String contentType = requireNonNullElse(label, "");
    try {
      byte[] content = Content.Source.asInputStream(part.getContentSource()).readAllBytes();
      if (BodyFormats.mediaType(contentType).matches(".*[/+]json")) {
        return JsonReader.parse(text(content, contentType)).appendTo(new Pieces());
      }
      if (part.getFileName() == null) {
        return quoting.quote(text(content, contentType));
      }
      return new Pieces()
          .add("{\"filename\":" + Json.of(part.getFileName()))
          .add(",\"content_type\":" + Json.of(label) + ",\"base64\":\"")
          .add(Base64.getEncoder().encodeToString(content))
          .add("\"}");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InvalidInputException e) {
      throw e.at("part \"" + Text.brief(String.valueOf(part.getName()), 40) + "\"");
    }
  }

  private static Problem tooManyFields() {
    return Problem.tooLarge("a form may have at most " + MAX_FIELDS + " fields");
  }

  private void addField(String name, String value) {
    if (!name.isEmpty() || !value.isEmpty()) {
      add(name, quoting.quote(value));
    }
  }

  private void add(String name, Pieces value) {
    if (++count > MAX_FIELDS) {
      throw tooManyFields();
    }
    fields.add(Event.checkName("a field's name", name), value);
  }
}
