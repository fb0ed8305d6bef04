package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.http.Problem;
import dev.lull.json.Json;
import dev.lull.text.InvalidInputException;
import dev.lull.text.Text;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.http.MultiPartConfig;
import org.eclipse.jetty.http.MultiPartFormData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.util.Attributes;

/** Turns a form into an object. A field that is repeated becomes an array. */
public final class Forms {

  public static final String URL_ENCODED = "application/x-www-form-urlencoded";

  private static final int MAX_FIELDS = 10_000;

  private final Map<String, List<Object>> fields = new LinkedHashMap<>();

  private Forms() {}

  public static Json urlEncoded(String text, Charset charset) {
    String[] pairs = text.strip().split("&", MAX_FIELDS + 1);
    if (pairs.length > MAX_FIELDS) {
      throw Problem.tooLarge("a form may have at most " + MAX_FIELDS + " fields");
    }
    Forms form = new Forms();
    for (String pair : pairs) {
      if (!pair.isEmpty()) {
        String[] parts = pair.replace('+', ' ').split("=", 2);
        form.add(
            percentDecode(parts[0], charset),
            parts.length == 1 ? "" : percentDecode(parts[1], charset));
      }
    }
    return form.toJson();
  }

  /** A file becomes an object with its name, its type and its content in base64. */
  public static Json multipart(byte[] body, String contentType) {
    MultiPartConfig inMemory =
        new MultiPartConfig.Builder()
            .maxParts(MAX_FIELDS)
            .maxSize(-1)
            .maxPartSize(-1)
            .maxMemoryPartSize(Integer.MAX_VALUE)
            .build();
    Forms form = new Forms();
    try (var parts =
        MultiPartFormData.getParts(
            Content.Source.from(ByteBuffer.wrap(body)),
            new Attributes.Mapped(),
            contentType,
            inMemory)) {
      for (MultiPart.Part part : parts) {
        byte[] content = Content.Source.asInputStream(part.getContentSource()).readAllBytes();
        form.add(
            String.valueOf(part.getName()),
            part.getFileName() == null
                ? Text.decode(content, UTF_8)
                : Json.object(
                    "filename", part.getFileName(),
                    "content_type", part.getHeaders().get("Content-Type"),
                    "base64", Base64.getEncoder().encodeToString(content)));
      }
    } catch (IOException | RuntimeException e) {
      throw new InvalidInputException(
          "the multipart form is not valid: " + Text.brief(String.valueOf(e.getMessage()), 100));
    }
    return form.toJson();
  }

  /** Leaves "+" alone, and refuses bytes that are not in the charset. */
  public static String percentDecode(String text, Charset charset) {
    Charset byteForByte = StandardCharsets.ISO_8859_1;
    try {
      String encoded = new String(text.replace("+", "%2B").getBytes(charset), byteForByte);
      return Text.decode(URLDecoder.decode(encoded, byteForByte).getBytes(byteForByte), charset);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("a % is not followed by two hex digits");
    }
  }

  private void add(String name, Object value) {
    fields.computeIfAbsent(name, first -> new ArrayList<>()).add(value);
  }

  private Json toJson() {
    Map<String, Object> members = new LinkedHashMap<>();
    fields.forEach(
        (name, values) -> members.put(name, values.size() == 1 ? values.get(0) : values));
    return Json.of(members);
  }
}
