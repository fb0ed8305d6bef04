package dev.lull.support.config;

import dev.lull.support.text.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code database} section.
 *
 * @param external the server to use, or null for the embedded one in {@code folder}
 */
public record DatabaseSettings(
    @Nullable DatabaseAddress external, Path folder, Duration retention) {

  private static final Key<Setting> URL =
      Key.of(
          "url",
          Kind.TEXT.unread(),
          "A postgres:// or jdbc:postgresql:// URL of PostgreSQL 15 or newer. Without one, Lull runs its embedded server.");
  private static final Key<String> USER =
      Key.of("user", Kind.TEXT, "Replaces the user in the URL.");
  private static final Key<String> PASSWORD =
      Key.of("password", Kind.SECRET, "Replaces the password in the URL.");
  private static final Key<Path> FOLDER =
      Key.of(
              "db_path",
              Kind.PATH.map(DatabaseSettings::notAFile),
              "The embedded server's folder. A generated admin token is kept beside it.")
          .orElse("data/postgres");
  private static final Key<Duration> RETENTION =
      Key.of(
              "retention_days",
              Kind.POSITIVE_NUMBER.map(DatabaseSettings::days),
              "How many days settled events and their history are kept. It may be a fraction.")
          .orElse("30");
  private static final Key<Duration> DAYS =
      Key.of("days", RETENTION.kind(), "Another spelling of retention_days.");
  private static final Key<Boolean> ECHO =
      Key.of("echo", Kind.FLAG, "Inboxclaw's switch for logging SQL. It can only be false.");

  public static final Key<Section> KEY =
      Key.of(
          "database",
          Kind.group(Keys.of(URL, USER, PASSWORD, FOLDER, RETENTION, DAYS, ECHO)),
          "Where events are stored, and for how long.");

  public static DatabaseSettings read(Section section) {
    String user = section.find(USER).orElse(null);
    String password = section.find(PASSWORD).orElse(null);
    DatabaseSettings settings =
        new DatabaseSettings(
            section
                .find(URL)
                .map(url -> url.as(text -> DatabaseAddress.parse(text, user, password)))
                .orElse(null),
            folder(section),
            section.find(DAYS).orElse(section.require(RETENTION)));
    if (section.has(DAYS) && section.has(RETENTION)) {
      throw section.error(DAYS, "is another spelling of \"retention_days\"; keep one of them");
    }
    if (section.find(ECHO).orElse(false)) {
      throw section.error(ECHO, "Lull does not log its SQL, which holds payloads; remove this key");
    }
    section.rejectUnknownKeys();
    if (settings.external == null && (user != null || password != null)) {
      throw section.error(
          "\"user\" and \"password\" need a \"url\"; the embedded database makes its own");
    }
    return settings;
  }

  public static Path folder(Section section) {
    return section.require(FOLDER);
  }

  private static Path notAFile(Path path) {
    if (Files.isRegularFile(path)) {
      throw new InvalidInputException(
          path
              + " is a file, such as Inboxclaw's SQLite database, which Lull does not read; db_path names a folder for the embedded PostgreSQL, so write db_path: data/postgres");
    }
    return path;
  }

  private static Duration days(double days) {
    return Duration.ofSeconds(Math.round(Math.min(days, 36_500) * 86_400));
  }
}
