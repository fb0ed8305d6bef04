package dev.lull.source.sender;

import dev.lull.json.Json;
import dev.lull.source.Draft;
import dev.lull.source.http.Inbound;
import dev.lull.source.http.Sender;
import dev.lull.text.InvalidInputException;
import java.util.function.Consumer;

/** Alertmanager's notifications: an event an alert. They have no id, so reminders come through. */
class Alertmanager implements Sender {

  private final String prefix;

  Alertmanager(String prefix) {
    this.prefix = prefix;
  }

  @Override
  public void decode(Inbound request, Consumer<Draft> events) {
    Json group = request.object();
    Json alerts = group.at("alerts");
    if (!alerts.isArray()) {
      throw new InvalidInputException("expected an \"alerts\" array");
    }
    alerts
        .elements()
        .forEach(
            alert -> {
              Json status = Draft.require(alert, "status");
              events.accept(
                  new Draft(group)
                      .data(alert)
                      .type(prefix, status)
                      .entity(alert.at("fingerprint"))
                      .time(alert.at(status.asText().equals("resolved") ? "endsAt" : "startsAt")));
            });
  }
}
