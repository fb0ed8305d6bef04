package dev.lull.source.postgres;

import dev.lull.source.fetch.Fetcher;

/** A source that reads an application's database, which an administrator may have to prepare. */
public interface PostgresFetcher extends Fetcher {

  /** The script that {@code lull source setup} prints. Running it a second time does no harm. */
  String setupSql();
}
