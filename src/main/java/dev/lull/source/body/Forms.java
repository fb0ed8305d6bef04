package dev.lull.source.body;

import static java.util.Objects.requireNonNullElse;

import dev.lull.http.Problem;
import dev.lull.json.Json;
import dev.lull.json.JsonReader;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Base64;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.http.MultiPartConfig;
import org.eclipse.jetty.http.MultiPartFormData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Attributes;
import org.eclipse.jetty.util.UrlEncoded;

/** Turns a form into an object. A field that is repeated becomes an array. */
public final class Forms {

  private static final int MAX_FIELDS = 10_000;

  private final Members fields = new Members();
  private int count;

  private Forms() {}

  public static Json urlEncoded(String text, Charset charset) {
    Forms form = new Forms();
    try {
      UrlEncoded.decodeTo(text.strip(), form::add, charset);
    } catch (IllegalArgumentException e) {
      // Not the parser's message, which quotes the form.
      throw new InvalidInputException(
          "the form is not valid: each % takes two hex digits, and they must spell "
              + charset.name());
    }
    return Json.trusted(form.fields.toJson().toString());
  }

  static Json multipart(byte[] body, String contentType) {
    Forms form = new Forms();
    try (MultiPartFormData.Parts parts = parts(body, contentType)) {
      for (MultiPart.Part part : parts) {
        form.add(String.valueOf(part.getName()), value(part));
      }
    }
    return Json.trusted(form.fields.toJson().toString());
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
  private static Object value(MultiPart.Part part) {
    String label = part.getHeaders().get("Content-Type");
    String contentType = requireNonNullElse(label, "");
    try {
      byte[] content = Content.Source.asInputStream(part.getContentSource()).readAllBytes();
      if (BodyFormats.mediaType(contentType).matches(".*[/+]json")) {
        return JsonReader.parse(BodyFormats.text(content, contentType));
      }
      return part.getFileName() == null
          ? BodyFormats.text(content, contentType)
          : Json.object(
              "filename", part.getFileName(),
              "content_type", label,
              "base64", Base64.getEncoder().encodeToString(content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InvalidInputException e) {
      throw e.at("part \"" + Text.brief(String.valueOf(part.getName()), 40) + "\"");
    }
  }

  private static Problem tooManyFields() {
    return Problem.tooLarge("a form may have at most " + MAX_FIELDS + " fields");
  }

  private void add(String name, Object value) {
    if (++count > MAX_FIELDS) {
      throw tooManyFields();
    }
    if (!name.isEmpty() || !value.equals("")) {
      fields.add(name, new Pieces().add(Json.of(value).toString()));
    }
  }
}
