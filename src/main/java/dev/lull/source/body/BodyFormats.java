package dev.lull.source.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.MimeTypes;

/** Turns a body into JSON values. Clients label carelessly, so JSON is JSON under any label. */
public final class BodyFormats {

  public static final String FORM = "application/x-www-form-urlencoded";

  /** The most values in a body, and the most events that a request may give. */
  public static final int MAX_EVENTS = 100_000;

  private static final Set<String> CSV =
      Set.of("text/csv", "application/csv", "text/tab-separated-values");
  private static final String MULTIPART = "multipart/form-data";
  private static final Pattern JSON_START = Pattern.compile("\ufeff?\\s*+[{\\[]");

  /** A stricter start of JSON, which text such as "[INFO] done" does not have. */
  private static final Pattern SURELY_JSON = Pattern.compile("\\s*+(\\{|\\[\\s*+[{\\[\"\\]])");

  private static final Pattern XML_START = Pattern.compile("\ufeff?\\s*+<\\?xml");
  private static final Pattern FORM_START = Pattern.compile("\\s*+[^\\s=]++=");

  private BodyFormats() {}

  /** The values of JSON or NDJSON; or, for a real form, one object. */
  public static List<Json> jsonOrForm(byte[] body, String contentType) {
    return join(readJsonOrForm(body, contentType));
  }

  /**
   * Also reads XML as an object, CSV as a list and text as a string. No body at all is an empty
   * object.
   */
  public static List<Json> any(byte[] body, String contentType) {
    return body.length == 0 ? List.of(Json.EMPTY_OBJECT) : join(readAny(body, contentType));
  }

  /** Whether {@link #any} reads this as XML. */
  public static boolean isXml(byte[] body, String contentType) {
    String mediaType = mediaType(contentType);
    return (mediaType.endsWith("/xml") || mediaType.endsWith("+xml"))
        ? !starts(body, JSON_START)
        : isUnlabelled(mediaType) && starts(body, XML_START);
  }

  /** The one JSON document that the text is, or else the text as a string. */
  public static Json jsonOrText(String text) {
    return readJsonOrText(text).get();
  }

  /**
   * Reads a broker's message as JSON, in which NaN and Infinity are null, or else as text. Broken
   * JSON is refused, since as text it would make every condition on its fields false.
   */
  public static Json message(String text, String contentType) {
    if (isCsv(text, mediaType(contentType))) {
      return Csv.read(text).get();
    }
    try {
      return JsonReader.parseWithNonNumbers(text);
    } catch (InvalidInputException e) {
      if (SURELY_JSON.matcher(text).lookingAt()) {
        throw e;
      }
      return Json.of(text);
    }
  }

  public static String text(byte[] body, String contentType) {
    return Text.decode(body, charset(contentType));
  }

  /** The media type in lower case, without parameters. */
  public static String mediaType(String contentType) {
    int end = contentType.indexOf(';');
    return (end < 0 ? contentType : contentType.substring(0, end)).strip().toLowerCase(Locale.ROOT);
  }

  public static Problem tooManyEvents() {
    return Problem.tooLarge("a request may hold at most " + MAX_EVENTS + " events");
  }

  private static boolean isCsv(String text, String mediaType) {
    return CSV.contains(mediaType) && !SURELY_JSON.matcher(text).lookingAt();
  }

  /** The form type counts as no label, since curl and many libraries send it by default. */
  private static boolean isUnlabelled(String mediaType) {
    return mediaType.isEmpty() || mediaType.equals(FORM);
  }

  /** The values are built last, when the body's text can be collected and its memory reused. */
  private static List<Json> join(List<Supplier<Json>> values) {
    return values.stream().map(Supplier::get).toList();
  }

  private static List<Supplier<Json>> readJsonOrForm(byte[] body, String contentType) {
    String mediaType = mediaType(contentType);
    if (mediaType.equals(MULTIPART) && !starts(body, JSON_START)) {
      return List.of(Forms.multipart(body, contentType));
    }
    String text = text(body, contentType);
    if (text.isBlank()) {
      throw new InvalidInputException("the body is empty");
    }
    return mediaType.equals(FORM) && !JSON_START.matcher(text).lookingAt()
        ? List.of(Forms.urlEncoded(text, charset(contentType)))
        : json(text);
  }

  private static List<Supplier<Json>> readAny(byte[] body, String contentType) {
    if (isXml(body, contentType)) {
      return List.of(Xml.read(body, namesCharset(contentType) ? charset(contentType) : null));
    }
    String mediaType = mediaType(contentType);
    if (mediaType.startsWith("text/") || CSV.contains(mediaType)) {
      String text = text(body, contentType);
      return List.of(isCsv(text, mediaType) ? Csv.read(text) : readJsonOrText(text));
    }
    if (!isUnlabelled(mediaType)) {
      return readJsonOrForm(body, contentType);
    }
    String text = text(body, contentType);
    if (SURELY_JSON.matcher(text).lookingAt()) {
      return json(text);
    }
    boolean isForm = !mediaType.isEmpty() && FORM_START.matcher(text).lookingAt();
    return List.of(isForm ? Forms.urlEncoded(text, charset(contentType)) : readJsonOrText(text));
  }

  private static Supplier<Json> readJsonOrText(String text) {
    try {
      List<Supplier<Json>> values = JsonReader.check(text, 2);
      if (values.size() == 1) {
        return values.get(0);
      }
    } catch (InvalidInputException notJson) {
      // Then it is text, as is anything but one document.
    }
    return Json.later(new Quoting().quote(text));
  }

  private static List<Supplier<Json>> json(String text) {
    List<Supplier<Json>> values = JsonReader.check(text, MAX_EVENTS + 1);
    if (values.size() > MAX_EVENTS) {
      throw tooManyEvents();
    }
    return values;
  }

  /** Decodes only the start, since the rest may be binary, or in a charset that it declares. */
  private static boolean starts(byte[] body, Pattern start) {
    return start.matcher(new String(body, 0, Math.min(body.length, 100), UTF_8)).lookingAt();
  }

  private static boolean namesCharset(String contentType) {
    return MimeTypes.getCharsetFromContentType(contentType) != null;
  }

  private static Charset charset(String contentType) {
    String name = MimeTypes.getCharsetFromContentType(contentType);
    try {
      return name == null ? UTF_8 : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new Problem(
          415, "the charset \"" + Text.brief(String.valueOf(name), 40) + "\" is not known");
    }
  }
}
