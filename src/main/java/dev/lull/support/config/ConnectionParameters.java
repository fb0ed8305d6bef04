package dev.lull.support.config;

import static dev.lull.support.config.DatabaseLocation.refuse;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;

import dev.lull.support.text.Spelling;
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

  /** A parameter of libpq, as the driver names it, and its values where they differ. */
  private record Translation(String name, Map<String, String> values) {
    Translation(String name) {
      this(name, Map.of());
    }
  }

  private static final Map<String, Translation> TRANSLATIONS =
      Map.ofEntries(
          entry("user", new Translation("user")),
          entry("password", new Translation("password")),
          entry("options", new Translation("options")),
          entry("service", new Translation("service")),
          entry("application_name", new Translation("ApplicationName")),
          entry("connect_timeout", new Translation("connectTimeout")),
          entry("keepalives", new Translation("tcpKeepAlive", Map.of("1", "true", "0", "false"))),
          entry("sslmode", new Translation("sslmode")),
          entry("sslrootcert", new Translation("sslrootcert")),
          entry("sslcert", new Translation("sslcert")),
          entry("sslkey", new Translation("sslkey")),
          entry("sslpassword", new Translation("sslpassword")),
          entry("sslnegotiation", new Translation("sslNegotiation")),
          entry("channel_binding", new Translation("channelBinding")),
          entry("require_auth", new Translation("requireAuth")),
          entry("gssencmode", new Translation("gssEncMode")),
          entry("gsslib", new Translation("gsslib")),
          entry("krbsrvname", new Translation("kerberosServerName")),
          entry(
              "load_balance_hosts",
              new Translation("loadBalanceHosts", Map.of("random", "true", "disable", "false"))),
          // The other values ask for a standby, to which nothing can be written.
          entry(
              "target_session_attrs",
              new Translation(
                  "targetServerType",
                  Map.of("any", "any", "read-write", "primary", "primary", "primary"))));

  /** The values of libpq's parameters that only ask for what the driver does by default. */
  private static final Pattern DRIVER_DEFAULTS =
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

  private final DatabaseLocation location;

  /** The values, under the driver's names. */
  private final Map<String, String> values = new LinkedHashMap<>();

  private @Nullable String searchPath;

  ConnectionParameters(DatabaseAddress address) {
    location = DatabaseLocation.parse(address.location());
    location.parameters().forEach(this::add);
    if (address.user() != null) {
      values.remove("user");
    }
    if (address.password() != null) {
      values.remove("password");
    }
    takeSearchPath();
    checkTls();
  }

  Optional<String> searchPath() {
    return Optional.ofNullable(searchPath);
  }

  String forDriver() {
    Map<String, String> driver = new LinkedHashMap<>(values);
    if (driver.remove("sslrootcert", "system")) {
      driver.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
    }
    if (location.hosts().size() > 1) {
      driver.putIfAbsent("targetServerType", "primary");
    }
    // libpq's timeout is for the whole login at each host, and the driver's for the socket alone.
    if (driver.containsKey("connectTimeout")) {
      int seconds = Integer.parseInt(driver.get("connectTimeout")) * location.hosts().size();
      driver.putIfAbsent("loginTimeout", String.valueOf(seconds));
    }
    return location.with(driver);
  }

  /** The location for libpq, without the driver's own parameters, which psql would refuse. */
  String forLibpq(@Nullable String schemas) {
    Map<String, String> libpq = new TreeMap<>();
    TRANSLATIONS.forEach(
        (name, translation) -> {
          String value = values.get(translation.name);
          if (value != null && translation.values.isEmpty()) {
            libpq.put(name, value);
          }
          new TreeMap<>(translation.values)
              .forEach(
                  (theirs, ours) ->
                      libpq.compute(name, (same, so) -> ours.equals(value) ? theirs : so));
        });
    if (schemas != null) {
      String option = "-csearch_path=" + schemas.replaceAll("[ \\\\]", "\\\\$0");
      libpq.merge("options", option, (others, added) -> others + " " + added);
    }
    return location.with(libpq);
  }

  private void add(String name, String value) {
    // To libpq, an empty value is one that was not given.
    if (DRIVER_DEFAULTS.matcher(name + "=" + value).matches()
        || (value.isEmpty() && TRANSLATIONS.containsKey(name))) {
      return;
    }
    Translation translation = TRANSLATIONS.getOrDefault(name, new Translation(name));
    PGProperty property = PGProperty.forName(translation.name);
    if (property == null || INSTEAD.containsKey(name) || name.startsWith("PG")) {
      throw refuse(name, "is not supported" + advice(name));
    }
    // "requireAuth" lists the words of which its value is a list.
    List<String> choices =
        !translation.values.isEmpty()
            ? translation.values.keySet().stream().sorted().toList()
            : property.getChoices() == null || property == PGProperty.REQUIRE_AUTH
                ? List.of()
                : List.of(property.getChoices());
    if (!choices.isEmpty() && choices.stream().noneMatch(value::equalsIgnoreCase)) {
      throw refuse(name, "must be one of: " + String.join(", ", choices));
    }
    if (translation.name.endsWith("Timeout") && !value.matches("\\d{1,6}")) {
      throw refuse(name, "must be a whole number");
    }
    values.put(
        translation.name, translation.values.getOrDefault(value.toLowerCase(Locale.ROOT), value));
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
    if (!values.getOrDefault("ssl", "false").matches("(?i)false|0")) {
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

  private static String advice(String name) {
    if (INSTEAD.containsKey(name)) {
      return "; " + INSTEAD.get(name);
    }
    List<String> near =
        TRANSLATIONS.keySet().stream()
            .filter(known -> Spelling.isNear(name, known))
            .sorted()
            .toList();
    return near.isEmpty() || name.matches("sslcrl.*|sslsni|keepalives_.*")
        ? "; remove it"
        : Spelling.suggest(name, near);
  }
}
