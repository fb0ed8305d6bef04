package dev.lull.support.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Client;
import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.Wait;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Plans are made once, perhaps on empty tables, and must stay linear when the tables fill. */
class PlansTest {

  private static final int EVENTS = 6000;

  @Test
  void plansMadeOnEmptyTablesReadEachRowOnlyAFewTimes() {
    try (Receiver receiver = new Receiver()) {
      TestGateway gateway =
          TestGateway.start(
              """
              sources: {s: {type: http, coalesce: {match: e, strategy: debounce, window: 500ms, key: data.n, value: data, aggregation: collect}}}
              sinks: {out: {type: webhook, url: "%s"}}
              """
                  .formatted(receiver.url()));
      try (gateway) {
        gateway.sql("VACUUM ANALYZE");
        for (int round = 0; round < 2; round++) {
          for (int start = 0; start < EVENTS; start += 500) {
            gateway.ingest(
                "s",
                IntStream.range(start, start + 500)
                    .mapToObj(n -> Client.event("k", n))
                    .collect(joining()));
          }
        }
        receiver.awaitTaken(EVENTS);
      }

      // Sessions report their counts when they end.
      String counts =
          "SELECT %s FROM pg_stat_user_tables WHERE relname IN ('pending_events', 'pending_parts', 'remembered_keys', 'events', 'deliveries')";
      Wait.until(
          () ->
              assertThat(gateway.sql(counts.formatted("sum(n_tup_del) >= " + 3 * EVENTS)))
                  .containsExactly("t"));
      assertThat(
              gateway.sql(
                  counts.formatted("relname")
                      + " AND seq_tup_read + idx_tup_fetch > "
                      + 20 * EVENTS))
          .isEmpty();
    }
  }
}
