package dev.lull.source.google.gmail;

import dev.lull.rules.event.Event;
import dev.lull.source.google.Query;
import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import dev.lull.support.text.EventTypes;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A message, and the events about it. In a history record it has only its ids and labels. */
record GmailMessage(Json resource) {

  static final EventTypes EVENT_TYPES =
      EventTypes.of(
          "gmail.message_received",
          "gmail.message_sent",
          "gmail.message_deleted",
          "gmail.label_added",
          "gmail.label_removed");

  static Query query(String id) {
    Query query = Query.to("messages", id).with("format", "metadata");
    for (String header : List.of("From", "To", "Subject", "Date")) {
      query = query.with("metadataHeaders", header);
    }
    return query.with(
        "fields", "id,threadId,labelIds,snippet,historyId,internalDate,payload(headers)");
  }

  String id() {
    return resource.at("id").asText();
  }

  List<String> labels() {
    return ResponseFields.texts(resource.at("labelIds"));
  }

  Optional<Instant> time() {
    return ResponseFields.time(resource.at("internalDate"));
  }

  Json header(String name) {
    return resource
        .at("payload", "headers")
        .elements()
        .filter(header -> header.at("name").asText().equalsIgnoreCase(name))
        .map(header -> header.at("value"))
        .findFirst()
        .orElse(Json.NULL);
  }

  Event arrival(Instant now) {
    Map<String, Object> data = ids();
    data.put("snippet", resource.at("snippet"));
    data.put("from", Address.first(header("From").asText()).toJson());
    data.put("to", Address.first(header("To").asText()).toJson());
    data.put("subject", header("Subject"));
    data.put("date", header("Date"));
    data.put("labelIds", labels());
    String type = labels().contains("SENT") ? "message_sent" : "message_received";
    return event(id(), type, time().orElse(now), data);
  }

  Event deletion(Instant now) {
    return event(id() + "-deleted", "message_deleted", now, ids());
  }

  Event labelChange(boolean isAdded, List<String> changed, String record, Instant now) {
    Map<String, Object> data = ids();
    data.put("labelIds", changed);
    data.put("allLabelIds", labels());
    String id = id() + "-" + record + (isAdded ? "-lab-add" : "-lab-rem");
    return event(id, isAdded ? "label_added" : "label_removed", now, data);
  }

  private Map<String, Object> ids() {
    Map<String, Object> data = new LinkedHashMap<>();
    data.put("threadId", resource.at("threadId"));
    data.put("messageId", id());
    return data;
  }

  private Event event(String eventId, String type, Instant at, Map<String, Object> data) {
    return new Event(eventId, "gmail." + type, id(), at, Json.of(data), Json.EMPTY_OBJECT);
  }
}
