package dev.lull.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.testing.Wait;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A change of Lull's own database excuses a slot that is ahead once, and only if it is idle. */
@Tag("slow")
class SlotWatchTest {

  private static final String OWN_SLOT =
      " FROM pg_replication_slots WHERE database = current_database()";

  private final Shop shop =
      new Shop(LogicalPostgres.embedded(), "CREATE TABLE orders (id int PRIMARY KEY)")
          .follow("tables: orders");

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void aFailoverThatLostNothingLeavesNoGapAndExcusesNoLaterReader() {
    shop.fetch.noticeDatabaseChange();
    shop.sql("INSERT INTO orders VALUES (1)");
    assertThat(shop.next(1)).containsExactly("orders.inserted orders:1 {'id':1}");
    assertThat(shop.fetch.warnings()).isEmpty();

    stopReading();
    shop.sql("INSERT INTO orders VALUES (2)");
    shop.sql("SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + OWN_SLOT);

    assertThat(shop.failure()).contains("by another program", "gap: changes after 2");
  }

  @Test
  void aRestoredCopyLeavesTheSlotToTheOriginalUntilThatStops() {
    try (InMemoryFetch copy = new InMemoryFetch(Shop.fetcher(shop.address, "tables: orders"))) {
      copy.restoreCursor(shop.fetch.cursor());
      copy.noticeDatabaseChange();
      shop.sql("INSERT INTO orders VALUES (1)");
      shop.next(1);
      String stored = shop.fetch.cursor().at("position", "lsn").asText();
      Wait.until(
          () -> assertThat(shop.sql("SELECT confirmed_flush_lsn" + OWN_SLOT)).contains(stored));

      assertThatThrownBy(copy::step).hasMessageContaining("still reads the slot");

      stopReading();
      shop.sql("INSERT INTO orders VALUES (2)");
      assertThat(copy.await(1)).map(Event::entityId).containsExactly("orders:2");
      assertThat(copy.warnings().values())
          .singleElement()
          .asString()
          .contains("up to LSN " + stored);
    }
  }

  private void stopReading() {
    shop.fetch.restart();
    Wait.until(() -> assertThat(shop.sql("SELECT 1" + OWN_SLOT + " AND active")).isEmpty());
  }
}
