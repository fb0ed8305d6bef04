package dev.lull.app.admin;

import dev.lull.source.fetch.FetchStatus;
import dev.lull.source.fetch.SlotStatus;
import dev.lull.source.postgres.TablesFetcher;
import dev.lull.support.database.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The replication slot of a source that is no longer configured. Its server's log piles up. */
record AbandonedSlot(String source, SlotStatus slot) {

  static List<AbandonedSlot> list(Sql sql, Installation installation) {
    Map<String, FetchStatus> stored = new TreeMap<>(FetchStatus.read(sql));
    installation.sources().stream()
        .filter(
            source ->
                source.fetching().filter(it -> it.fetcher() instanceof TablesFetcher).isPresent())
        .forEach(source -> stored.remove(source.name()));
    List<AbandonedSlot> abandoned = new ArrayList<>();
    stored.forEach(
        (source, status) -> {
          if (status.slot() != null) {
            abandoned.add(new AbandonedSlot(source, status.slot()));
          }
        });
    return abandoned;
  }
}
