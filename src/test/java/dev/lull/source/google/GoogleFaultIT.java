package dev.lull.source.google;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.google.standin.GoogleStandIn;
import dev.lull.support.config.DatabaseAddress;
import dev.lull.support.text.Text;
import dev.lull.testing.JarGateway;
import dev.lull.testing.TestPostgres;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two real processes poll the three services, and are killed in turn at a seeded request. Starting
 * them again takes minutes in all, so only bench/faults runs it.
 */
@EnabledIfSystemProperty(named = "google.faults", matches = "\\d+")
class GoogleFaultIT {

  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);
  private final DatabaseAddress database = TestPostgres.newDatabase();

  @Test
  void everyChangeIsReleasedOnce(@TempDir Path folder) throws IOException {
    try (GoogleStandIn google = new GoogleStandIn();
        JarGateway one = new JarGateway(folder.resolve("one"), "-Xmx256m");
        JarGateway two = new JarGateway(folder.resolve("two"), "-Xmx256m")) {
      String yaml =
          Story.config(google, google.writeToken(folder.resolve("token.json"), "all"), "100ms");
      google.calendar.addCalendar("team");
      one.configure(yaml, database).start();
      Wait.until(
          () -> assertThat(sql("SELECT source FROM fetchers WHERE state = 'polling'")).hasSize(3));
      two.configure(yaml, database).start();

      List<String> made = new ArrayList<>();
      for (int round = 0; round < Integer.getInteger("google.faults"); round++) {
        JarGateway holder = round % 2 == 0 ? one : two;
        AtomicInteger requestsLeft = new AtomicInteger(1 + random.nextInt(60));
        google.before(
            call -> {
              if (requestsLeft.decrementAndGet() == 0) {
                holder.program().kill();
              }
            });
        for (int more = 20; more > 0; more--) {
          String id = "n" + made.size();
          google.drive.createText(id, "text/plain", "Text");
          google.gmail.receive(id);
          google.calendar.create(id, google.now().plus(Duration.ofDays(1)));
          made.add(id);
        }
        holder.program().awaitExit();
        for (Story story : Story.values()) {
          String query =
              "SELECT entity_id FROM events WHERE source = '%s' ORDER BY id"
                  .formatted(Text.word(story));
          Wait.until(
              () -> assertThat(sql(query)).as("%s, with seed %d", story, seed).isEqualTo(made));
        }
        // The other node holds all three by now, and so is the next to be killed.
        holder.start();
      }
    }
  }

  private List<String> sql(String query) {
    return TestPostgres.query(database, query);
  }
}
