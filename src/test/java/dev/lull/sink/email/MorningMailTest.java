package dev.lull.sink.email;

import static dev.lull.testing.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.TestGateway;
import dev.lull.testing.TestPostgres;
import jakarta.mail.internet.MimeMessage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.subethamail.smtp.RejectException;

@Tag("slow")
class MorningMailTest {

  @Test
  void theRecipeSendsOneDigestThoughTheServerDefersItOnce() throws Exception {
    String recipe = Files.readString(Path.of("config/examples/morning-mail.yaml"));
    List<String> offered = new CopyOnWriteArrayList<>();
    try (MailServer server = new MailServer();
        TestGateway gateway =
            TestGateway.start(
                TestPostgres.newDatabase(),
                recipe + "    retry_interval: 1ms",
                Map.of(
                    "DOCS_TOKEN", "docs-token",
                    "SMTP_URL", "smtp://127.0.0.1:" + server.port(),
                    "SMTP_PASSWORD", "smtp-password"))) {
      server.script =
          step -> {
            if (step.startsWith("data") && offered.add(step) && offered.size() == 1) {
              throw new RejectException(451, "try later");
            }
          };

      gateway.ingest(
          "docs?token=docs-token",
          document("1", "'Draft'") + document("2", "null") + document("1", "'Plan'"));
      gateway.flushAll();

      MimeMessage message = server.awaitOne().message();
      assertThat(message.getSubject()).isEqualTo("Documents that changed (2)");
      assertThat(message.getContent().toString().strip()).isEqualTo("• Plan\r\n• Untitled");
      assertThat(offered).hasSize(2).containsOnly("data " + message.getMessageID());
    }
  }

  private static String document(String id, String title) {
    return json(
        "{'event_type':'doc.updated','entity_id':'%s','data':{'title':%s}}".formatted(id, title));
  }
}
