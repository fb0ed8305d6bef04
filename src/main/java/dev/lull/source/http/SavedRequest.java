package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.body.BodyFormats;
import dev.lull.support.http.RequestHead;
import dev.lull.support.text.InvalidInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpURI;
import org.jspecify.annotations.Nullable;

/** A request from a file: HTTP as it is sent or as people write it down, or a bare body. */
final class SavedRequest implements RequestHead {

  private static final Pattern REQUEST_LINE =
      Pattern.compile(
          "(?:\u00ef\u00bb\u00bf)?\\s*([A-Z]{3,7}) +((?:/|https?://)\\S*)(?: +HTTP/[\\d.]+)? *(?:\r?\n|\\z)");
  private static final Pattern BLANK_LINE = Pattern.compile("\r?\n\r?\n");

  private final Map<String, String> headers = new LinkedHashMap<>();
  private final String method;
  private final HttpURI uri;
  private final byte[] body;
  private final boolean bare;

  /** The further headers are written {@code Name: value}, and win over those in the file. */
  SavedRequest(byte[] file, List<String> moreHeaders) {
    moreHeaders.forEach(this::addHeader);
    // Each byte becomes one character, so that offsets in the text are offsets in the file.
    String text = new String(file, ISO_8859_1);
    Matcher line = REQUEST_LINE.matcher(text);
    bare = !line.lookingAt();
    method = bare ? "POST" : line.group(1);
    uri = uri(bare ? "/" : line.group(2));
    if (bare) {
      body = file;
      headers.putIfAbsent(
          "content-type",
          text.stripLeading().startsWith("<") ? "application/xml" : BodyFormats.FORM);
      return;
    }
    Matcher blank = BLANK_LINE.matcher(text);
    boolean hasBody = blank.find(line.end(2));
    text.substring(line.end(2), hasBody ? blank.start() : text.length())
        .lines()
        .skip(1)
        .forEach(this::addHeader);
    body = body(hasBody ? text.substring(blank.end()) : "").getBytes(ISO_8859_1);
  }

  /** Whether the file held only a body, and so no credential. */
  boolean isBare() {
    return bare;
  }

  byte[] body() {
    return body;
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public String rawPath() {
    return requireNonNullElse(uri.getPath(), "/");
  }

  @Override
  public @Nullable String rawQuery() {
    return uri.getQuery();
  }

  @Override
  public @Nullable String header(String name) {
    return headers.get(name.toLowerCase(Locale.ROOT));
  }

  @Override
  public Map<String, String> headers() {
    return new LinkedHashMap<>(headers);
  }

  @Override
  public boolean isFromThisMachine() {
    return true;
  }

  private static HttpURI uri(String written) {
    try {
      return HttpURI.from(written);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("the URL in the request's first line is not valid");
    }
  }

  private void addHeader(String line) {
    int colon = line.indexOf(':');
    if (colon <= 0) {
      throw new InvalidInputException(
          "a header is written \"Name: value\", and an empty line comes before the body");
    }
    headers.putIfAbsent(
        line.substring(0, colon).strip().toLowerCase(Locale.ROOT),
        line.substring(colon + 1).strip());
  }

  /** An editor adds a final line break, which no signature covers. A stated length is exact. */
  private String body(String rest) {
    if (headers.containsKey("transfer-encoding")) {
      throw new InvalidInputException(
          "save the body without its chunks, and leave out Transfer-Encoding");
    }
    String length = headers.getOrDefault("content-length", "");
    if (length.matches("\\d{1,9}")) {
      int stated = Integer.parseInt(length);
      if (stated <= rest.length() && rest.substring(stated).isBlank()) {
        return rest.substring(0, stated);
      }
    }
    return headers.containsKey("content-encoding") ? rest : rest.replaceFirst("\r?\n\\z", "");
  }
}
