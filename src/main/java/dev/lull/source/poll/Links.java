package dev.lull.source.poll;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.Origin;
import dev.lull.support.text.InvalidInputException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.UriUtils;

/** Finds the next page. */
final class Links {

  /** A target and its parameters, whose quoted values may hold commas (RFC 8288). */
  private static final Pattern LINK = Pattern.compile("<([^<>]*+)>((?:[^,\"]++|\"[^\"]*+\")*+)");

  private static final Pattern PARAMETER =
      Pattern.compile(";\\s*+([^=;\\s]++)\\s*+=\\s*+(?:\"([^\"]*+)\"|([^;\\s]*+))");

  /** Characters that servers leave unescaped in URLs, though they should not. */
  private static final Pattern UNSAFE = Pattern.compile("[ \"<>\\\\^`{|}]");

  private Links() {}

  /** The target of a Link header's "next"; empty if it has none. */
  static String next(String header) {
    for (Matcher link = LINK.matcher(header); link.find(); ) {
      for (Matcher parameter = PARAMETER.matcher(link.group(2)); parameter.find(); ) {
        String value = parameter.group(2) == null ? parameter.group(3) : parameter.group(2);
        if (parameter.group(1).equalsIgnoreCase("rel")
            && List.of(value.toLowerCase(Locale.ROOT).split(" ")).contains("next")) {
          return link.group(1);
        }
      }
    }
    return "";
  }

  /**
   * Makes a page's link absolute. It must stay on the page's origin, since the login is sent to it.
   */
  static URI resolve(URI page, String reference) {
    String escaped =
        UNSAFE
            .matcher(reference.strip())
            .replaceAll(unsafe -> UriUtils.encode(unsafe.group(), "UTF-8"));
    // URI follows an older standard, by which a query alone would drop the last part of the path.
    String relative = escaped.startsWith("?") ? page.getRawPath() + escaped : escaped;
    try {
      URI next = Origin.parse(page.resolve(relative).toString());
      if (Origin.of(next).equals(Origin.of(page))) {
        return URI.create(next.toString().replaceFirst("^(\\w+://)[^/?#]*@", "$1"));
      }
      throw new FetchException(
          "the next page is at " + Origin.of(next) + ", which is not the origin of url",
          "make url use that scheme, host and port, or have next give only the path and query");
    } catch (IllegalArgumentException | InvalidInputException e) {
      throw new FetchException(
          "the next page's address is not a URL", "make next give a URL, or null after the last");
    }
  }
}
