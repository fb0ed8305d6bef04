package dev.lull.faults;

import static dev.lull.testing.TestPostgres.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.postgres.PostgresSource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A source follows a table while the application's database fails over to a real standby. */
@EnabledIfSystemProperty(
    named = "tables.faults",
    matches = "\\d+",
    disabledReason = "bench/faults runs it")
class TablesFailoverIT {

  private ReplicatedPostgres shop;
  private InMemoryFetch source;

  @BeforeEach
  void followATableAndCopyItsSlot(@TempDir Path folder) throws IOException {
    shop = new ReplicatedPostgres(folder);
    shop.addStandbyThatKeepsSlots();
    query(shop.address(), "CREATE TABLE orders (id int PRIMARY KEY)");
    String settings = "{url: '%s', tables: orders}".formatted(shop.proxy().address().postgresUrl());
    source = new InMemoryFetch(PostgresSource.read("shop", InMemoryFetch.section(settings)));
    source.poll();
    source.stepUntil(
        () -> {
          source.advance(Duration.ofSeconds(5));
          return shop.copySlotsToStandby();
        });
    insert(1);
    source.await(1);
  }

  @AfterEach
  void stop() throws IOException {
    source.close();
    shop.close();
  }

  @Test
  void itGoesOnWithNothingLostOrRepeated() throws IOException {
    insert(2);
    shop.stallReplication();
    shop.failOver();
    insert(3);

    source.restart();

    assertThat(source.await(2)).map(Event::entityId).containsExactly("orders:2", "orders:3");
    source.restart();
    insert(4);
    assertThat(source.await(1)).map(Event::entityId).containsExactly("orders:4");
  }

  @Test
  void itNamesTheGapIfItHadReadFurtherThanTheStandby() throws IOException {
    shop.stallReplication();
    insert(2);
    source.await(1);
    shop.failOver();
    // The new primary writes this where the old one had the change that is lost, and goes further.
    insert(3);
    query(shop.address(), "CREATE TABLE other AS SELECT generate_series(1, 10000)");

    source.restart();

    assertThatThrownBy(source::step).hasMessageContainingAll("failover", "has read further", "gap");
  }

  private void insert(int id) {
    query(shop.address(), "INSERT INTO orders VALUES (" + id + ")");
  }
}
