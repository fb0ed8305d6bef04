package dev.lull.source.postgres;

import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import java.util.List;

/** Reads the settings of a {@code postgres} source, and chooses how it fetches. */
public final class PostgresSource {

  private static final Key<Setting> URL =
      Key.of(
              "url",
              Kind.TEXT.unread(),
              "A postgres:// or jdbc:postgresql:// URL of the application's database.")
          .required();
  private static final Key<String> USER =
      Key.of("user", Kind.TEXT, "Replaces the user in the URL.");
  private static final Key<String> PASSWORD =
      Key.of("password", Kind.SECRET, "Replaces the password in the URL.");

  public static final Keys KEYS =
      Keys.of(URL, USER, PASSWORD, OutboxFetcher.OUTBOX).and(TablesFetcher.KEYS);

  private PostgresSource() {}

  public static PostgresFetcher read(String name, Section section) {
    String user = section.find(USER).orElse(null);
    String password = section.find(PASSWORD).orElse(null);
    DatabaseAddress address =
        section.require(URL).as(url -> DatabaseAddress.parse(url, user, password));
    if (section.has(TablesFetcher.TABLES) == section.has(OutboxFetcher.OUTBOX)) {
      throw section.error("needs either tables or outbox, and not both");
    }
    if (section.has(TablesFetcher.TABLES)) {
      return new TablesFetcher(name, address, section);
    }
    for (Key<?> key : List.of(TablesFetcher.START, TablesFetcher.MAP)) {
      if (section.has(key)) {
        throw section.error(key, "applies only to tables; an outbox's rows are events already");
      }
    }
    return new OutboxFetcher(address, section.require(OutboxFetcher.OUTBOX));
  }
}
