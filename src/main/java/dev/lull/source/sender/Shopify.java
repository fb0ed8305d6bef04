package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Hmac;
import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.Optional;
import java.util.function.Consumer;

/** Shopify's webhooks. Its newer Events product sends the same headers without "X-". */
final class Shopify implements Sender {

  @Override
  public Optional<Credential> credential(Section section) {
    return Signatures.sha256(section, Hmac.Encoding.BASE64)
        .map(hmac -> Signatures.ofBody(hmac, "", "X-Shopify-Hmac-Sha256", "Shopify-Hmac-Sha256"));
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    String prefix = request.header("Shopify-Topic") == null ? "X-Shopify-" : "Shopify-";
    String topic = request.requireHeader(prefix + "Topic");
    Json body = request.object();
    Draft draft =
        new Draft(body)
            .type("shopify", topic.replace('/', '.'), request.header(prefix + "Action"))
            .id(request.header(prefix + "Webhook-Id"))
            .time(request.header(prefix + "Triggered-At"));
    Json id = body.at("id").or(Json.of(request.header(prefix + "Resource-Id")));
    // Without an id there is no entity: the shop alone would fold different things into one.
    if (!id.isNull()) {
      draft.entity(request.header(prefix + "Shop-Domain"), topic.split("/", 2)[0], id);
    }
    events.accept(draft);
  }
}
