package dev.lull.source.sender;

import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.function.Consumer;

/** Home Assistant's events, which are close enough to Lull's own format to be read as it. */
final class HomeAssistant implements Sender {

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    request.forEachInLullFormat(draft -> events.accept(adapt(draft)));
  }

  private static Draft adapt(Draft draft) {
    String type = draft.type.asText();
    if (draft.type.isString() && !type.isEmpty() && !type.startsWith("ha.")) {
      draft.type("ha", type);
    }
    Json entity = draft.data.at("entity_id");
    Json fired = draft.body.at("time_fired");
    // A service call may name a list of entities, which is no one entity.
    draft
        .entity(draft.entity.or(entity.isString() ? entity : Json.NULL))
        .time(draft.time.or(fired));
    if (draft.id.isNull() && !fired.isNull()) {
      // With the whole event in its scope, two changes in one tick of a coarse clock both count.
      draft.id(draft.entity.or(draft.type), fired);
      draft.idScope = draft.body.toString();
    }
    return draft;
  }
}
