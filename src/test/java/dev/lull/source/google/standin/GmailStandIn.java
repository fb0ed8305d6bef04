package dev.lull.source.google.standin;

import dev.lull.source.google.standin.Call.Page;
import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A mailbox and its history. */
public final class GmailStandIn {

  private static final class Mail {
    String id;
    String subject;
    String from;
    List<String> labels;
    Instant time;
    long historyId;

    Json brief() {
      return Json.object("id", id, "threadId", "thread-" + id, "labelIds", labels);
    }
  }

  private final Supplier<Instant> clock;
  private final Map<String, Mail> mails = new LinkedHashMap<>();
  private final List<Json> history = new ArrayList<>();
  private long historyId = 995;
  private long oldestId;

  GmailStandIn(Supplier<Instant> clock) {
    this.clock = clock;
  }

  public void receive(String id) {
    add(id, "About " + id, "\"Builder, Bob\" <bob@example.com>", "INBOX");
  }

  public void add(String id, String label) {
    add(id, "About " + id, "bob@example.com", label);
  }

  public synchronized void add(String id, String subject, String from, String label) {
    Mail mail = new Mail();
    mail.id = id;
    mail.subject = subject;
    mail.from = from;
    mail.labels = new ArrayList<>(List.of(label));
    mail.time = clock.get();
    mails.put(id, mail);
    note("messagesAdded", mail, null);
  }

  public synchronized void label(String id, String label) {
    mails.get(id).labels.add(label);
    note("labelsAdded", mails.get(id), List.of(label));
  }

  public synchronized void unlabel(String id, String label) {
    mails.get(id).labels.remove(label);
    note("labelsRemoved", mails.get(id), List.of(label));
  }

  public synchronized void delete(String id) {
    note("messagesDeleted", mails.remove(id), null);
  }

  public synchronized void expireHistory() {
    oldestId = ++historyId;
  }

  synchronized Json answer(Call call, List<String> path, String account) {
    call.needsAnyOf("gmail.readonly");
    return switch (path.get(0) + "/" + path.size()) {
      case "profile/1" ->
          call.answer(
              "emailAddress,historyId,messagesTotal",
              "emailAddress",
              account,
              "historyId",
              "" + historyId);
      case "history/1" -> history(call);
      case "messages/1" -> search(call);
      case "messages/2" -> message(call, mails.get(path.get(1)));
      default -> throw Refusal.misuse("No such method: " + call.path());
    };
  }

  private Json history(Call call) {
    call.allow("startHistoryId maxResults pageToken");
    long start = Long.parseLong(call.get("startHistoryId"));
    if (start < oldestId) {
      throw Refusal.notFound();
    }
    Page<Json> page =
        call.page(
            history.stream()
                .filter(record -> Long.parseLong(record.at("id").asText()) > start)
                .toList(),
            "maxResults",
            500);
    return call.answer(
        "nextPageToken,historyId,history(id,messages,messagesAdded,messagesDeleted,labelsAdded,labelsRemoved)",
        "nextPageToken",
        page.next(),
        "historyId",
        "" + historyId,
        "history",
        page.items().isEmpty() ? null : page.items());
  }

  private Json search(Call call) {
    call.allow("q includeSpamTrash maxResults pageToken");
    call.require(call.get("q").matches("after:\\d+"), "Unexpected search");
    long after = Long.parseLong(call.get("q").substring(6));
    List<Json> found = new ArrayList<>();
    mails.values().stream()
        .filter(mail -> mail.time.getEpochSecond() > after)
        .filter(
            mail ->
                call.flag("includeSpamTrash")
                    || Collections.disjoint(mail.labels, List.of("SPAM", "TRASH")))
        .forEach(mail -> found.add(0, mail.brief()));
    Page<Json> page = call.page(found, "maxResults", 500);
    return call.answer(
        "nextPageToken,messages(id,threadId)",
        "nextPageToken",
        page.next(),
        "messages",
        page.items());
  }

  private Json message(Call call, Mail mail) {
    call.allow("format metadataHeaders");
    if (mail == null) {
      throw Refusal.notFound();
    }
    List<Json> headers = new ArrayList<>();
    Map.of(
            "From",
            mail.from,
            "to",
            "Ada <ada@example.com>, eve@example.com",
            "Subject",
            mail.subject,
            "Date",
            "Fri, 1 Jan 2027 10:00:00 +0000")
        .forEach(
            (name, value) -> {
              if (call.parameters().get("metadataHeaders").stream()
                  .anyMatch(name::equalsIgnoreCase)) {
                headers.add(Json.object("name", name, "value", value));
              }
            });
    return call.answer(
        "id,threadId,labelIds,snippet,historyId,internalDate,sizeEstimate,payload(mimeType,headers(name,value))",
        "id",
        mail.id,
        "threadId",
        "thread-" + mail.id,
        "labelIds",
        mail.labels,
        "snippet",
        "It&#39;s " + mail.id,
        "historyId",
        "" + mail.historyId,
        "internalDate",
        "" + mail.time.toEpochMilli(),
        "payload",
        Json.object("headers", headers));
  }

  private void note(String kind, Mail mail, List<String> changed) {
    // Ids rise, with gaps.
    historyId += 2;
    mail.historyId = historyId;
    history.add(
        Json.object(
            "id",
            "" + historyId,
            "messages",
            List.of(mail.brief()),
            kind,
            List.of(Json.object("message", mail.brief(), "labelIds", changed))));
  }
}
