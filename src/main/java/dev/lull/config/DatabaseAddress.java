package dev.lull.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.text.InvalidInputException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a PostgreSQL database is, and who connects.
 *
 * @param location hosts, database and options, as in {@code host:5432/lull?sslmode=require}
 */
public record DatabaseAddress(String location, @Nullable String user, @Nullable String password) {

  // Not java.net.URI: that refuses hosts with "_", lists of hosts, and passwords as people paste
  // them.
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:([^:@/?]*)(?::(?!\\d+[/,])(.*))?@)?([^@/?]+)/?([^?]*)(?:\\?(.*))?");

  public static DatabaseAddress parse(
      String url, @Nullable String user, @Nullable String password) {
    Matcher parts = SYNTAX.matcher(url.strip());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "expected postgres://user:password@host:5432/database or a jdbc:postgresql:// URL");
    }
    String options = parts.group(5) == null ? "" : "?" + parts.group(5);
    return new DatabaseAddress(
        parts.group(3) + "/" + parts.group(4) + options,
        user != null ? user : percentDecode(parts.group(1)),
        password != null ? password : percentDecode(parts.group(2)));
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://" + location;
  }

  /** The URL for psql, password included. */
  public String postgresUrl() {
    String login =
        user == null ? "" : encode(user) + (password == null ? "" : ":" + encode(password)) + "@";
    return "postgres://" + login + location;
  }

  /** Without the options, which may hold a password. */
  @Override
  public String toString() {
    return location.replaceFirst("\\?.*", "");
  }

  private static @Nullable String percentDecode(@Nullable String text) {
    return text == null
        ? null
        : URLDecoder.decode(
            text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
