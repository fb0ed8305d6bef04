package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Exchange;
import dev.lull.http.Hmac;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Senders that follow Standard Webhooks, under its header names or Svix's. */
final class StandardWebhooks implements Sender {

  @Override
  public Optional<Credential> credential(Section section) {
    return section
        .find("secret")
        .map(Hmac::standardWebhooks)
        .map(
            hmac ->
                (exchange, body) -> {
                  List<String> entries = List.of(header(exchange, "signature").split(" "));
                  String signed =
                      header(exchange, "id")
                          + "."
                          + Signatures.recent(header(exchange, "timestamp"))
                          + ".";
                  hmac.verify("webhook-signature", Signatures.after("v1,", entries), signed, body);
                });
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    Json body = request.object();
    events.accept(
        new Draft(body)
            // Another Lull signs its envelope this way.
            .type(body.at("type").or(body.at("event_type")))
            .id(Json.of(request.header("webhook-id")).or(Json.of(request.header("svix-id"))))
            .time(body.at("timestamp")));
  }

  private static String header(Exchange exchange, String name) {
    return Signatures.require(exchange, "webhook-" + name, "svix-" + name);
  }
}
