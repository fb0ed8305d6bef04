package dev.lull.support.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lull.support.expression.Escape;
import dev.lull.support.text.InvalidInputException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What follows the login in a database URL, taken apart. As in libpq, the parameters host, port and
 * dbname each replace only their own part.
 *
 * @param hosts each with its port, if it has one
 */
record DatabaseLocation(List<String> hosts, String database, Map<String, String> parameters) {
  private static final String HOST = "(?:\\[[\\w:.%]++]|[\\w.%-]*+)(?::\\d{0,5}+)?";
  static final String HOSTS = HOST + "(?:," + HOST + "){0,31}+";

  static DatabaseLocation parse(String location) {
    String[] halves = location.split("\\?", 2);
    String[] place = halves[0].split("/", 2);
    Map<String, String> parameters = query(halves.length == 1 ? "" : halves[1]);
    String host = parameters.remove("host");
    String port = parameters.remove("port");
    String database = parameters.remove("dbname");
    return new DatabaseLocation(
        host == null
            ? hosts(decode(place[0]), port)
            : hosts(host, port == null ? ports(place[0]) : port),
        requireNonNullElse(database, place.length == 1 ? "" : decode(place[1])),
        parameters);
  }

  /** Writes the location as text, with other parameters. */
  String with(Map<String, String> others) {
    String query =
        others.entrySet().stream()
            .map(value -> value.getKey() + "=" + Escape.URL.apply(value.getValue()))
            .collect(joining("&"));
    return String.join(",", hosts)
        + "/"
        + Escape.URL.apply(database)
        + (query.isEmpty() ? "" : "?" + query);
  }

  static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  static InvalidInputException refuse(String name, String why) {
    return new InvalidInputException("the parameter " + name + " " + why);
  }

  /** The port of each host, or null if none has one. */
  private static @Nullable String ports(String hosts) {
    String ports =
        Arrays.stream(hosts.split(",", -1))
            .map(host -> host.replaceFirst("^(\\[.*]|[^:]*):?", ""))
            .collect(joining(","));
    return ports.matches(",*") ? null : ports;
  }

  private static List<String> hosts(String names, @Nullable String ports) {
    if (names.isEmpty() || names.contains("/") || names.startsWith("@")) {
      throw refuse("host", "must name a server, such as localhost; Unix sockets are not supported");
    }
    String[] each = names.split(",", -1);
    String[] port = ports == null ? new String[0] : ports.split(",", -1);
    if (port.length > 1 && port.length != each.length) {
      throw refuse("port", "must be one port, or one for each host");
    }
    List<String> hosts = new ArrayList<>();
    for (int i = 0; i < each.length; i++) {
      String host = each[i].matches("[^\\[]*:.*:.*") ? "[" + each[i] + "]" : each[i];
      if (port.length > 0) {
        host = host.replaceFirst(":\\d*$", "") + ":" + port[i % port.length];
      }
      Matcher parts = Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]+)(?::(\\d{1,5})?)?").matcher(host);
      if (!parts.matches()) {
        throw refuse("host", "and the port must be like db.example.com:5432");
      }
      int number = Integer.parseInt(requireNonNullElse(parts.group(2), "5432"));
      if (number < 1 || number > 65_535) {
        throw refuse("port", "must be from 1 to 65535");
      }
      hosts.add(parts.group(2) == null ? parts.group(1) : host);
    }
    return hosts;
  }

  private static Map<String, String> query(String text) {
    Map<String, String> written = new LinkedHashMap<>();
    for (String pair : text.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      // A part without "=" may be the rest of a password, so the error does not quote it.
      if (parts.length == 1 && !pair.matches("|ssl")) {
        throw new InvalidInputException("a parameter has no value; in a value, write & as %26");
      }
      if (!pair.isEmpty()) {
        String value = parts.length == 1 ? "true" : parts[1];
        // Tools that build URLs write the spaces between options as "+".
        written.put(parts[0], decode(parts[0].equals("options") ? value.replace('+', ' ') : value));
      }
    }
    return written;
  }
}
