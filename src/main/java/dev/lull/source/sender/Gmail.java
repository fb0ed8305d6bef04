package dev.lull.source.sender;

import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import java.util.function.Consumer;

/** Gmail's notices, through Pub/Sub, that a mailbox has changed. */
final class Gmail implements Sender {

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    PubSub.decode(request, Gmail::notice, events);
  }

  private static Draft notice(PubSub push) {
    Draft draft = push.draft();
    return draft.type("gmail.message_updated").entity(draft.data.at("emailAddress"));
  }
}
