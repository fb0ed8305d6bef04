package dev.lull.sink;

import static dev.lull.testing.Client.each;
import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Receiver;
import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SinksManualTest {

  @Test
  void theFirstExampleSendsEachOpenOrdersNewestStateAndArchivesEverything() throws IOException {
    String example = Files.readString(Path.of("docs/sinks.md")).split("```yaml\n|```", 3)[1];
    try (Receiver receiver = new Receiver();
        TestGateway gateway =
            TestGateway.start(
                TestPostgres.newDatabase(), example, Map.of("ORDERS_URL", receiver.url()))) {
      gateway.ingest(
          "shop",
          order(1, "new")
              + order(2, "draft")
              + order(3, "new")
              + order(1, "paid")
              + json("{'event_type':'visit'}"));

      assertThat(
              receiver
                  .awaitTaken(1)
                  .get(0)
                  .elements()
                  .map(
                      order ->
                          order.at("entity_id").asText()
                              + " "
                              + order.at("data", "status").asText()))
          .containsExactly("3 new", "1 paid");
      assertThat(gateway.get("/archive/extract").list("events")).hasSize(5);
      gateway.awaitDrained("orders");
      assertThat(each(gateway.admin("GET", "/events/1", "").list("sinks"), "state"))
          .containsExactly("queued", "superseded");
    }
  }

  private static String order(int id, String status) {
    return json("{'event_type':'order.changed','entity_id':%d,'data':{'status':'%s'}}", id, status);
  }
}
