package dev.lull.app.cli;

import dev.lull.support.config.Setting;
import dev.lull.support.expression.Escape;
import dev.lull.support.http.client.Request;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hides a sink's secrets in what is printed: whatever came from a variable or a file, what is named
 * like a credential, and what looks like a key in its URL.
 */
final class Masks {

  private static final String MASK = "***";

  /** A shorter value, such as a port or a version, would be found all over an event. */
  private static final int SHORTEST = 4;

  private static final Pattern ORIGIN = Pattern.compile("(?i)^https?://[^/?#]*/?");
  private static final Pattern KEY = Pattern.compile("(?=[\\w-]*\\d)[\\w-]{20,}");

  /** A name and its value: in JSON, in a query or form, in a shell's header, and in XML. */
  private static final List<Pattern> NAMED =
      List.of(
          Pattern.compile("\"([\\w-]++)\":\"((?:[^\"\\\\]++|\\\\.)*+)"),
          Pattern.compile("(?<![\\w-])([\\w-]++)=([^&\\s\"']++)"),
          Pattern.compile("(?<=['\"])([\\w-]++): (?:Bearer |Basic )?([^'\"]++)"),
          Pattern.compile("<([\\w-]++)>([^<]++)"));

  private final List<String> secrets;

  /** Takes a sink's entry once it has been read. */
  Masks(Setting sink) {
    Set<String> found = new HashSet<>();
    // The host is shown, as it is in a sink's status.
    sink.expansions().forEach(value -> found.add(ORIGIN.matcher(value).replaceFirst("")));
    Setting url = sink.entries().get("url");
    if (url != null) {
      KEY.matcher(url.text().replaceAll("#\\{.*}", ""))
          .results()
          .map(MatchResult::group)
          .forEach(found::add);
    }
    this.secrets =
        found.stream()
            .filter(secret -> secret.length() >= SHORTEST)
            .flatMap(secret -> Arrays.stream(Escape.values()).map(place -> place.apply(secret)))
            // As a command has it between single quotes.
            .flatMap(secret -> Stream.of(secret, secret.replace("'", "'\\''")))
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  String text(String text) {
    String masked = text;
    for (String secret : secrets) {
      masked = masked.replace(secret, MASK);
    }
    for (Pattern named : NAMED) {
      masked = named.matcher(masked).replaceAll(pair -> Matcher.quoteReplacement(masked(pair)));
    }
    return masked;
  }

  String header(String name, String value) {
    return Request.isCredential(name)
        ? value.replaceFirst("(?s)^(Basic |Bearer |v1,)?.*", "$1" + MASK)
        : text(value);
  }

  private static String masked(MatchResult pair) {
    return Request.isCredential(pair.group(1))
        ? pair.group().substring(0, pair.start(2) - pair.start()) + MASK
        : pair.group();
  }
}
