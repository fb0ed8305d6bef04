package dev.lull.sink.webhook;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.http.Hmac;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.RequestTemplate;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds the headers of Standard Webhooks: an id, the time and, with a secret, a signature. */
final class Signer {

  static final Key<Hmac> SECRET =
      Key.of(
          "secret",
          Kind.SECRETS.readBy(Hmac::standardWebhooks),
          "Signs as Standard Webhooks: whsec_ and then base64. A list signs with each.");

  private final @Nullable Hmac hmac;

  Signer(Section section) {
    this.hmac = section.find(SECRET).orElse(null);
    section
        .find(RequestTemplate.HEADERS)
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              if (name.matches("(?i)webhook-(id|timestamp|signature)")) {
                throw value.error("is not a header that can be set");
              }
            });
  }

  Request sign(Request request, List<Envelope> events) {
    String id = id(events);
    String timestamp = String.valueOf(Instant.now().getEpochSecond());
    request.header("webhook-id", id).header("webhook-timestamp", timestamp);
    if (hmac != null) {
      List<String> signatures = hmac.sign(id + "." + timestamp + ".", request.body());
      request.header("webhook-signature", "v1," + String.join(" v1,", signatures));
    }
    return request;
  }

  /** Two requests share an id exactly when they carry the same events. */
  private static String id(List<Envelope> events) {
    return events.size() == 1
        ? id(events.get(0))
        : "msg_" + Text.fingerprint(events.stream().map(Signer::id).toArray(String[]::new));
  }

  /** The id includes the release time, so it stays unique if a restore rewinds the event ids. */
  private static String id(Envelope envelope) {
    return "msg_" + Long.toString(envelope.createdAt().toEpochMilli(), 36) + "_" + envelope.id();
  }
}
