package dev.lull.support.http.client;

import dev.lull.support.text.Secrets;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Masks a request or a command that is to be shown. Besides the known {@link Secrets}, it masks
 * each value that is named like a credential, since that may have come from the event.
 */
public final class RequestMask {

  /** A name and its value: in JSON, in a query or form, in a shell's header, and in XML. */
  private static final List<Pattern> NAMED =
      List.of(
          Pattern.compile("\"([\\w-]++)\":\"((?:[^\"\\\\]++|\\\\.)*+)"),
          Pattern.compile("(?<![\\w-])([\\w-]++)=([^&\\s\"']++)"),
          Pattern.compile("(?<=['\"])([\\w-]++): (?:Bearer |Basic )?([^'\"]++)"),
          Pattern.compile("<([\\w-]++)>([^<]++)"));

  private RequestMask() {}

  /** Masks a body or a command. */
  public static String text(String text) {
    String masked = Secrets.mask(text);
    for (Pattern named : NAMED) {
      masked = named.matcher(masked).replaceAll(pair -> Matcher.quoteReplacement(masked(pair)));
    }
    return masked;
  }

  /** The request's URL, masked and without its login. */
  public static String url(Request request) {
    String query = request.url().getRawQuery();
    return Origin.of(request.url())
        + text(request.url().getRawPath() + (query == null ? "" : "?" + query));
  }

  public static String header(String name, String value) {
    return Secrets.isCredentialName(name)
        ? value.replaceFirst("(?s)^(Basic |Bearer |v1,)?.*", "$1" + Secrets.MASK)
        : text(value);
  }

  private static String masked(MatchResult pair) {
    return Secrets.isCredentialName(pair.group(1))
        ? pair.group().substring(0, pair.start(2) - pair.start()) + Secrets.MASK
        : pair.group();
  }
}
