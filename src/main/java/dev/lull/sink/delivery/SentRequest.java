package dev.lull.sink.delivery;

import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a sink sends, in a form that may be shown and stored. Whoever makes one masks its secrets.
 *
 * @param target the URL, or the command line if the method is {@link #COMMAND}
 */
public record SentRequest(String method, String target, Map<String, String> headers, String body) {

  public static final String COMMAND = "RUN";

  /** A failed attempt keeps this many characters of each text. */
  private static final int KEPT = 2000;

  /** More of a body is masked than is kept, so that a secret which crosses the cut is found. */
  public static final int MASKED = 8 * KEPT;

  /** The part of a body that has to be masked before it is {@linkplain #shortened shortened}. */
  public static String start(CharSequence body) {
    return body.subSequence(0, Math.min(body.length(), MASKED)).toString();
  }

  public SentRequest shortened() {
    Map<String, String> shortHeaders = new LinkedHashMap<>();
    headers.forEach((name, value) -> shortHeaders.put(name, cut(value)));
    return new SentRequest(method, cut(target), shortHeaders, cut(body));
  }

  public Json toJson() {
    return method.equals(COMMAND)
        ? Json.object("command", target, "body", body)
        : Json.object("method", method, "url", target, "headers", headers, "body", body);
  }

  private static String cut(String text) {
    if (text.length() <= KEPT) {
      return text;
    }
    String start = text.substring(0, KEPT - 3);
    int last = start.length() - 1;
    return (Text.isLoneSurrogate(start, last) ? start.substring(0, last) : start) + "...";
  }
}
