package dev.lull.source.google.gmail;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.ApiException;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.Query;
import dev.lull.source.google.ResponseFields;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** One poll of a mailbox's history. */
final class GmailPoll implements GoogleFetcher.Poll {

  static final Query PROFILE = Query.to("profile").with("fields", "emailAddress,historyId");

  private static final String MASK =
      "nextPageToken,historyId,history(id,messagesAdded,messagesDeleted,labelsAdded,labelsRemoved)";

  /** A message can reach the mailbox some time after the time that Gmail gives it. */
  private static final Duration SEARCH_MARGIN = Duration.ofDays(1);

  /**
   * @param historyId the id of the last history record that was handled
   * @param polledAt when the last complete poll began
   */
  private record Cursor(String historyId, Instant startedAt, Instant polledAt) {

    static Cursor read(Json stored) {
      return new Cursor(
          stored.at("history").asText(),
          Instant.parse(stored.at("started").asText()),
          Instant.parse(stored.at("polled").asText()));
    }

    Json at(String nextId, Instant polled) {
      return Json.object("history", nextId, "started", startedAt, "polled", polled);
    }
  }

  private final GmailSource source;
  private final GoogleApi api;
  private final Progress progress;
  private final Arrivals arrivals;

  GmailPoll(GmailSource source, GoogleApi api, Progress progress) {
    this.source = source;
    this.api = api;
    this.progress = progress;
    this.arrivals = new Arrivals(source, api, progress);
  }

  @Override
  public Optional<String> account() {
    return Optional.of(api.get(PROFILE).at("emailAddress").asText());
  }

  @Override
  public void run() {
    Instant began = progress.now();
    if (progress.cursor().isNull()) {
      String newest = newestId();
      progress.moveCursor(new Cursor(newest, began, began).at(newest, began));
      return;
    }
    Cursor cursor = Cursor.read(progress.cursor());
    arrivals.retryUnreadable();
    String newest;
    try {
      newest = readHistory(cursor);
    } catch (ApiException e) {
      if (!e.isGone()) {
        throw e;
      }
      newest = search(cursor);
    }
    progress.moveCursor(cursor.at(newest, began));
    if (began.truncatedTo(ChronoUnit.DAYS).isAfter(cursor.polledAt())) {
      arrivals.forgetBefore(began.minus(Arrivals.REMEMBERED_FOR));
    }
  }

  private String newestId() {
    return api.require(api.get(PROFILE), "historyId");
  }

  /**
   * Returns the mailbox's newest id. Every page has it, but storing it before the last would skip
   * pages.
   */
  private String readHistory(Cursor cursor) {
    Query query =
        Query.to("history")
            .with("startHistoryId", cursor.historyId())
            .with("maxResults", 500)
            .with("fields", MASK);
    String newest = cursor.historyId();
    for (Json page : api.pages(query)) {
      for (Json record : page.at("history").elements().toList()) {
        take(record);
        progress.moveCursor(cursor.at(record.at("id").asText(), cursor.polledAt()));
        if (progress.isFull()) {
          progress.commit();
        }
      }
      newest = api.require(page, "historyId");
    }
    return newest;
  }

  /**
   * Handles one history record. New messages come first, since their requests may fail and handling
   * them twice is harmless. Label changes and deletions must commit with the cursor.
   */
  private void take(Json record) {
    record.at("messagesAdded").elements().forEach(entry -> arrivals.added(message(entry)));
    Instant remembered = progress.now().minus(Arrivals.REMEMBERED_FOR);
    record
        .at("labelsRemoved")
        .elements()
        .filter(entry -> source.excludesAny(changedLabels(entry)))
        .forEach(
            entry ->
                arrivals.reconsider(
                    message(entry).id(),
                    found -> found.time().filter(remembered::isBefore).isPresent()));

    if (source.labelEvents) {
      releaseLabels(record, true);
      releaseLabels(record, false);
    }
    record
        .at("messagesDeleted")
        .elements()
        .map(GmailPoll::message)
        .filter(message -> !arrivals.isHidden(message))
        .forEach(message -> progress.emit(message.deletion(progress.now())));
  }

  private void releaseLabels(Json record, boolean isAdded) {
    String id = record.at("id").asText();
    record
        .at(isAdded ? "labelsAdded" : "labelsRemoved")
        .elements()
        .filter(entry -> !arrivals.isHidden(message(entry)))
        .forEach(
            entry ->
                progress.emit(
                    message(entry).labelChange(isAdded, changedLabels(entry), id, progress.now())));
  }

  /** Finds the mail of a gap that Gmail has no history for, and returns the id to go on from. */
  private String search(Cursor cursor) {
    String newest = newestId();
    Instant gap = Times.later(cursor.startedAt(), cursor.polledAt().minus(SEARCH_MARGIN));
    Instant from =
        source.backfill.map(window -> Times.later(gap, progress.now().minus(window))).orElse(gap);
    Query query =
        Query.to("messages")
            .with("q", "after:" + (from.getEpochSecond() - 1))
            .with("includeSpamTrash", true)
            .with("maxResults", 500)
            .with("fields", "nextPageToken,messages(id)");
    Deque<String> oldestFirst = new ArrayDeque<>();
    for (Json page : api.pages(query)) {
      page.at("messages").elements().forEach(found -> oldestFirst.push(found.at("id").asText()));
    }
    for (String id : oldestFirst) {
      arrivals.reconsider(id, message -> isInGap(message, cursor));
    }
    progress.warn(
        "history",
        "Gmail no longer had the history since %s; mail since %s was found by a search; deletions and label changes of that time are lost"
            .formatted(seconds(cursor.polledAt()), seconds(from)),
        "nothing can bring them back; Gmail keeps its history for about a week, so poll more often than that");
    return newest;
  }

  /** Whether a message changed after the cursor. The search's margin also finds older mail. */
  private static boolean isInGap(GmailMessage message, Cursor cursor) {
    String lastChange = message.resource().at("historyId").asText();
    return lastChange.isEmpty() || ResponseFields.isLess(cursor.historyId(), lastChange);
  }

  private static Instant seconds(Instant instant) {
    return instant.truncatedTo(ChronoUnit.SECONDS);
  }

  private static GmailMessage message(Json entry) {
    return new GmailMessage(entry.at("message"));
  }

  private static List<String> changedLabels(Json entry) {
    return ResponseFields.texts(entry.at("labelIds"));
  }
}
