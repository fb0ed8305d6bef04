package dev.lull.source.google.calendar;

import dev.lull.source.fetch.Progress;
import dev.lull.source.google.GoogleApi;
import dev.lull.source.google.GoogleFetcher;
import dev.lull.source.google.PollParts;
import dev.lull.source.google.Query;
import dev.lull.source.google.calendar.CalendarSource.Calendar;
import dev.lull.source.google.calendar.CalendarSync.SyncPosition;
import dev.lull.support.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One poll of all of a source's calendars. The cursor has a position for each, by its id. */
record CalendarPoll(CalendarSource source, GoogleApi api, Progress progress)
    implements GoogleFetcher.Poll {

  private static final String NOT_FOUND =
      "check calendar_ids against \"lull google list-calendars\", and that the calendar is shared with the account";

  @Override
  public Optional<String> account() {
    return api.ifAllowed(Query.to("calendars", "primary").with("fields", "id"))
        .map(primary -> primary.at("id").asText());
  }

  @Override
  public void run() {
    Map<String, Json> positions = progress.cursor().members();
    for (String id : List.copyOf(positions.keySet())) {
      if (source.calendars.stream().noneMatch(calendar -> calendar.id().equals(id))) {
        KnownEntries.forgetAll(progress, id);
        positions.remove(id);
        progress.moveCursor(Json.of(positions));
      }
    }
    PollParts parts = new PollParts(progress);
    for (Calendar calendar : source.calendars) {
      parts.run(CalendarSync.name(calendar), NOT_FOUND, () -> sync(calendar, positions));
    }
    parts.finish(source.calendars.size());
  }

  private void sync(Calendar calendar, Map<String, Json> positions) {
    Optional<SyncPosition> last =
        Optional.ofNullable(positions.get(calendar.id())).map(SyncPosition::read);
    new CalendarSync(source, calendar, api, progress, last)
        .run(
            reached -> {
              positions.put(calendar.id(), reached.toJson());
              progress.moveCursor(Json.of(positions));
            });
    if (progress.isFull()) {
      progress.commit();
    }
  }
}
