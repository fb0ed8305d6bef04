package dev.lull.support.config;

import dev.lull.support.expression.Escape;
import dev.lull.support.text.InvalidInputException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a PostgreSQL database is, and who connects.
 *
 * @param location hosts, database and parameters, as in {@code host:5432/lull?sslmode=require}
 */
public record DatabaseAddress(String location, @Nullable String user, @Nullable String password) {

  private static final int MAX_LENGTH = 4096;

  // java.net.URI is not used, since it refuses hosts with "_", lists of hosts, and passwords as
  // people paste
  // them. The login ends at the first "@" after which the rest is a location.
  private static final Pattern SYNTAX =
      Pattern.compile(
          """
          (?x) (?<jdbc>jdbc:)? postgres(?:ql)?://
          (?: (?<user>[^:/?]*?) (?: :(?<password>.*?) )? @ )??
          (?<location> %s (?: /[^/?]*+ )? (?: \\? (?: [\\w.-]++ (?:[=&].*+)? )? )? )
          """
              .formatted(DatabaseLocation.HOSTS));

  public static DatabaseAddress parse(
      String url, @Nullable String user, @Nullable String password) {
    Matcher parts = SYNTAX.matcher(url.strip());
    if (url.length() > MAX_LENGTH || !parts.matches()) {
      throw new InvalidInputException(
          "expected postgres://user:password@host:5432/database or a jdbc:postgresql:// URL");
    }
    // Only in a JDBC URL does "+" stand for a space.
    String written = parts.group("location");
    String location = parts.group("jdbc") == null ? written : written.replace("+", "%20");
    // As in libpq, a parameter wins over the login.
    Map<String, String> query = DatabaseLocation.parse(location).parameters();
    Function<String, @Nullable String> login =
        name -> query.getOrDefault(name, "").isEmpty() ? decode(parts.group(name)) : null;
    DatabaseAddress address =
        new DatabaseAddress(
            location,
            user != null ? user : login.apply("user"),
            password != null ? password : login.apply("password"));
    address.parameters();
    return address;
  }

  /** The URL for the driver, without the schema, which a pooler would refuse. */
  public String jdbcUrl() {
    return "jdbc:postgresql://" + parameters().forDriver();
  }

  /** The login and the settings that all of Lull's connections have. */
  public Properties driverProperties() {
    Properties driver = new Properties();
    Optional.ofNullable(user).ifPresent(name -> driver.setProperty("user", name));
    Optional.ofNullable(password).ifPresent(secret -> driver.setProperty("password", secret));
    driver.setProperty("ApplicationName", "lull");
    driver.setProperty("connectTimeout", "3");
    driver.setProperty("loginTimeout", "10");
    driver.setProperty("tcpKeepAlive", "true");
    driver.setProperty("prepareThreshold", "0");
    // The detail of an error can quote a payload.
    driver.setProperty("logServerErrorDetail", "false");
    return driver;
  }

  /** The URL for psql, password included. */
  public String postgresUrl() {
    return postgresUrl(searchPath().orElse(null));
  }

  /** The URL for psql, with another schema. */
  public String postgresUrl(@Nullable String searchPath) {
    String login =
        (user == null ? "" : Escape.URL.apply(user))
            + (password == null ? "" : ":" + Escape.URL.apply(password));
    return "postgres://" + (login.isEmpty() ? "" : login + "@") + parameters().forLibpq(searchPath);
  }

  /** The schemas that the URL names, if it does, as PostgreSQL's {@code search_path}. */
  public Optional<String> searchPath() {
    return parameters().searchPath();
  }

  /** Without the parameters, which may hold a password. */
  @Override
  public String toString() {
    return DatabaseLocation.parse(location).with(Map.of());
  }

  private ConnectionParameters parameters() {
    return new ConnectionParameters(this);
  }

  private static @Nullable String decode(@Nullable String text) {
    return text == null || text.isEmpty() ? null : DatabaseLocation.decode(text);
  }
}
