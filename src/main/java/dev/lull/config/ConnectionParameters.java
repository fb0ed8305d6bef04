package dev.lull.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lull.text.InvalidInputException;
import dev.lull.text.Spelling;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;

/**
 * The parameters of a database URL, which may have libpq's names or the JDBC driver's. The driver
 * ignores those that it does not know, so each is translated for it or refused.
 */
final class ConnectionParameters {

  private static final String HOST = "(?:\\[[\\w:.%]++]|[\\w.%-]*+)(?::\\d{0,5}+)?";
  static final String HOSTS = HOST + "(?:," + HOST + "){0,31}+";

  /** A parameter of libpq, as the driver names it, and its values where they differ. */
  private record Twin(String name, Map<String, String> values) {
    Twin(String name) {
      this(name, Map.of());
    }
  }

  private static final Map<String, Twin> TWINS =
      Map.ofEntries(
          entry("user", new Twin("user")),
          entry("password", new Twin("password")),
          entry("options", new Twin("options")),
          entry("service", new Twin("service")),
          entry("application_name", new Twin("ApplicationName")),
          entry("connect_timeout", new Twin("connectTimeout")),
          entry("keepalives", new Twin("tcpKeepAlive", Map.of("1", "true", "0", "false"))),
          entry("sslmode", new Twin("sslmode")),
          entry("sslrootcert", new Twin("sslrootcert")),
          entry("sslcert", new Twin("sslcert")),
          entry("sslkey", new Twin("sslkey")),
          entry("sslpassword", new Twin("sslpassword")),
          entry("sslnegotiation", new Twin("sslNegotiation")),
          entry("channel_binding", new Twin("channelBinding")),
          entry("require_auth", new Twin("requireAuth")),
          entry("gssencmode", new Twin("gssEncMode")),
          entry("gsslib", new Twin("gsslib")),
          entry("krbsrvname", new Twin("kerberosServerName")),
          entry(
              "load_balance_hosts",
              new Twin("loadBalanceHosts", Map.of("random", "true", "disable", "false"))),
          // The other values ask for a standby, to which nothing can be written.
          entry(
              "target_session_attrs",
              new Twin(
                  "targetServerType",
                  Map.of("any", "any", "read-write", "primary", "primary", "primary"))));

  /** Values of libpq's parameters that say what the driver does anyway. */
  private static final Pattern AS_IT_IS =
      Pattern.compile(
          "(?i)client_encoding=utf-?8|sslsni=1|sslcompression=0|sslcertmode=allow|gssdelegation=0"
              + "|ssl_min_protocol_version=TLSv1\\.2");

  private static final Map<String, String> INSTEAD =
      Map.of(
          "schema", "write currentSchema",
          "search_path", "write currentSchema",
          "hostaddr", "write the address as the host",
          "passfile", "write password: ${file:PATH} beside the url",
          "requiressl", "write sslmode=require",
          "fallback_application_name", "write application_name",
          "pgbouncer", "remove it, since a pooler is recognized by itself",
          "replication", "remove it",
          "loggerLevel", "remove it",
          "loggerFile", "remove it");

  private static final Pattern SEARCH_PATH =
      Pattern.compile("(?:^| )(?:-c *|--)search[_-]path=((?:[^ \\\\]++|\\\\.)++)");

  private final String hosts;
  private final String database;

  /** By the driver's names. */
  private final Map<String, String> values = new LinkedHashMap<>();

  private @Nullable String searchPath;

  ConnectionParameters(DatabaseAddress address) {
    String[] halves = address.location().split("\\?", 2);
    String[] place = halves[0].split("/", 2);
    Map<String, String> written = halves.length == 1 ? new TreeMap<>() : query(halves[1]);
    hosts =
        hosts(requireNonNullElse(written.remove("host"), decode(place[0])), written.remove("port"));
    database =
        requireNonNullElse(written.remove("dbname"), place.length == 1 ? "" : decode(place[1]));
    written.forEach(this::add);
    if (address.user() != null) {
      values.remove("user");
    }
    if (address.password() != null) {
      values.remove("password");
    }
    takeSearchPath();
    checkTls();
  }

  String place() {
    return hosts + "/" + encode(database);
  }

  Optional<String> searchPath() {
    return Optional.ofNullable(searchPath);
  }

  String forDriver() {
    Map<String, String> driver = new LinkedHashMap<>(values);
    if (driver.remove("sslrootcert", "system")) {
      driver.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
    }
    if (hosts.contains(",")) {
      driver.putIfAbsent("targetServerType", "primary");
    }
    // libpq's timeout is for the whole login at each host, and the driver's for the socket alone.
    if (driver.containsKey("connectTimeout")) {
      int seconds = Integer.parseInt(driver.get("connectTimeout")) * hosts.split(",", -1).length;
      driver.putIfAbsent("loginTimeout", String.valueOf(seconds));
    }
    return place() + query(driver);
  }

  /** Leaves out what only the driver knows, at which psql would stop. */
  String forLibpq(@Nullable String schemas) {
    Map<String, String> libpq = new TreeMap<>();
    TWINS.forEach(
        (name, twin) -> {
          String value = values.get(twin.name);
          if (value != null && twin.values.isEmpty()) {
            libpq.put(name, value);
          }
          new TreeMap<>(twin.values)
              .forEach(
                  (theirs, ours) ->
                      libpq.compute(name, (same, so) -> ours.equals(value) ? theirs : so));
        });
    if (schemas != null) {
      String option = "-csearch_path=" + schemas.replaceAll("[ \\\\]", "\\\\$0");
      libpq.merge("options", option, (others, added) -> others + " " + added);
    }
    return place() + query(libpq);
  }

  static String decode(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private void add(String name, String value) {
    if (AS_IT_IS.matcher(name + "=" + value).matches()) {
      return;
    }
    Twin twin = TWINS.getOrDefault(name, new Twin(name));
    PGProperty property = PGProperty.forName(twin.name);
    if (property == null || INSTEAD.containsKey(name) || name.startsWith("PG")) {
      throw refuse(name, "is not supported" + advice(name));
    }
    // "requireAuth" lists the words of which its value is a list.
    List<String> choices =
        !twin.values.isEmpty()
            ? twin.values.keySet().stream().sorted().toList()
            : property.getChoices() == null || property == PGProperty.REQUIRE_AUTH
                ? List.of()
                : List.of(property.getChoices());
    if (!choices.isEmpty() && choices.stream().noneMatch(value::equalsIgnoreCase)) {
      throw refuse(name, "must be one of: " + String.join(", ", choices));
    }
    if (twin.name.endsWith("Timeout") && !value.matches("\\d{1,6}")) {
      throw refuse(name, "must be a whole number");
    }
    values.put(twin.name, twin.values.getOrDefault(value.toLowerCase(Locale.ROOT), value));
  }

  private void takeSearchPath() {
    Matcher option = SEARCH_PATH.matcher(requireNonNullElse(values.remove("options"), ""));
    while (option.find()) {
      searchPath = option.group(1).replaceAll("\\\\(.)", "$1");
    }
    String others = option.replaceAll("").strip();
    if (!others.isEmpty()) {
      values.put("options", others);
    }
    String named = values.remove("currentSchema");
    if (named != null && !named.isBlank()) {
      searchPath = named;
    }
  }

  /** The driver checks no certificate below verify-ca, even when it is given one to trust. */
  private void checkTls() {
    String root = values.get("sslrootcert");
    if (values.containsKey("ssl") && !"false".equals(values.get("ssl"))) {
      values.putIfAbsent("sslmode", "verify-full");
    }
    if (root == null) {
      return;
    }
    String mode = values.getOrDefault("sslmode", "");
    if (root.equals("system")) {
      if (!mode.matches("|verify-full") || values.containsKey("sslcert")) {
        throw refuse("sslrootcert=system", "goes only with sslmode=verify-full, and no sslcert");
      }
      values.put("sslmode", "verify-full");
    } else if (mode.matches("|require")) {
      values.put("sslmode", "verify-ca");
    } else if (!mode.startsWith("verify")) {
      throw refuse("sslrootcert", "checks nothing under sslmode=" + mode + "; use verify-full");
    }
  }

  private static String hosts(String names, @Nullable String ports) {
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
    return String.join(",", hosts);
  }

  private static Map<String, String> query(String text) {
    Map<String, String> written = new LinkedHashMap<>();
    for (String pair : text.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      // What has no name may be the rest of a password, and is not repeated in an error.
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

  private static String query(Map<String, String> values) {
    return values.isEmpty()
        ? ""
        : values.entrySet().stream()
            .map(value -> value.getKey() + "=" + encode(value.getValue()))
            .collect(joining("&", "?", ""));
  }

  private static String advice(String name) {
    if (INSTEAD.containsKey(name)) {
      return "; " + INSTEAD.get(name);
    }
    List<String> near =
        TWINS.keySet().stream().filter(known -> Spelling.isNear(name, known)).sorted().toList();
    return near.isEmpty() || name.matches("sslcrl.*|sslsni|keepalives_.*")
        ? "; remove it"
        : Spelling.suggest(name, near);
  }

  private static InvalidInputException refuse(String name, String why) {
    return new InvalidInputException("the parameter " + name + " " + why);
  }
}
