package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.testing.TestPostgres;
import java.util.List;

/** An application's database, and a source on it that the test steps. */
final class Shop implements AutoCloseable {

  final DatabaseAddress address;
  final InMemoryFetch fetch = new InMemoryFetch(null);

  Shop(LogicalPostgres server, String schema) {
    address = server.newDatabase(schema);
  }

  static PostgresFetcher fetcher(DatabaseAddress address, String settings) {
    return PostgresSource.read(
        "shop",
        InMemoryFetch.section("{url: '%s', %s}".formatted(address.postgresUrl(), settings)));
  }

  /** Gives the source these settings, from its next step on. */
  Shop configure(String settings) {
    fetch.restart(fetcher(address, settings));
    return this;
  }

  /** Does the same, and steps until the source listens. */
  Shop follow(String settings) {
    configure(settings).fetch.poll();
    return this;
  }

  List<String> sql(String statements) {
    return TestPostgres.query(address, statements);
  }

  /** The next events, each as its type, entity and data, with ' for ". */
  List<String> next(int count) {
    return fetch.await(count).stream()
        .map(
            event ->
                (event.type() + " " + event.entityId() + " " + event.data()).replace('"', '\''))
        .toList();
  }

  /** The message and advice of the failure that the next steps end in. */
  String failure() {
    FetchException failure =
        catchThrowableOfType(FetchException.class, () -> fetch.stepUntil(() -> false));
    return failure.getMessage() + "; " + failure.advice();
  }

  @Override
  public void close() {
    fetch.close();
  }
}
