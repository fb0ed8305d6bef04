package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Hmac;
import dev.lull.http.Reply;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Stripe's events, snapshot and thin. */
final class Stripe implements Sender {

  private static final String HEADER = "Stripe-Signature";

  @Override
  public Optional<Credential> credential(Section section) {
    return Signatures.sha256(section, Hmac.Encoding.HEX).map(Stripe::signedWith);
  }

  private static Credential signedWith(Hmac hmac) {
    return (exchange, body) -> {
      List<String> entries = List.of(Signatures.require(exchange, HEADER).split(","));
      String time =
          Signatures.recent(Signatures.after("t=", entries).stream().findFirst().orElse(""));
      hmac.verify(HEADER, Signatures.after("v1=", entries), time + ".", body);
    };
  }

  @Override
  public Optional<Reply> handshake(Inbound request) {
    return Sender.acknowledgeIf(
        request.object().at("type").asText().equals("v2.core.event_destination.ping"));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    Json body = request.object();
    events.accept(
        new Draft(body)
            .type("stripe", Draft.require(body, "type"))
            .id(body.at("id"))
            .entity(body.at("data", "object", "id").or(body.at("related_object", "id")))
            .time(body.at("created")));
  }
}
