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

/** Slack's Events API. */
final class Slack implements Sender {

  private static final String HEADER = "X-Slack-Signature";

  @Override
  public Optional<Credential> credential(Section section) {
    return Signatures.sha256(section, Hmac.Encoding.HEX).map(Slack::signedWith);
  }

  private static Credential signedWith(Hmac hmac) {
    return (exchange, body) -> {
      List<String> signature =
          Signatures.after("v0=", List.of(Signatures.require(exchange, HEADER)));
      String time = Signatures.recent(Signatures.require(exchange, "X-Slack-Request-Timestamp"));
      hmac.verify(HEADER, signature, "v0:" + time + ":", body);
    };
  }

  @Override
  public Optional<Reply> handshake(Inbound request) {
    Json body = request.objectOrFormPayload();
    return body.at("type").asText().equals("url_verification")
        ? Optional.of(Reply.json(200, Json.object("challenge", body.at("challenge"))))
        : Optional.empty();
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    Json body = request.objectOrFormPayload();
    // Notices such as app_rate_limited have no inner event.
    Json event = body.at("event").or(body);
    Json channel = event.at("channel").or(event.at("channel_id")).or(event.at("item", "channel"));
    events.accept(
        new Draft(body)
            .type("slack", Draft.require(event, "type"))
            .id(body.at("event_id"))
            .entity(body.at("team_id").or(body.at("team", "id")), channel.at("id").or(channel))
            .time(body.at("event_time")));
  }
}
