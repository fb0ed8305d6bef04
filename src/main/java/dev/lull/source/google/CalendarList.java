package dev.lull.source.google;

import dev.lull.source.fetch.FetchException;
import dev.lull.support.http.client.HttpClient;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The calendars of an account, for someone who is choosing {@code calendar_ids}. */
public final class CalendarList {

  private CalendarList() {}

  /** Each calendar has an {@code id}, a {@code summary} and an {@code accessRole}. */
  public static List<Json> read(
      Path tokenFile, Optional<String> user, Optional<String> address, HttpClient http) {
    Query query =
        Query.to("users", "me", "calendarList")
            .with("maxResults", 250)
            .with("fields", "nextPageToken,items(id,summary,accessRole)");
    try {
      Grant grant = new TokenFile(tokenFile, user, Service.CALENDAR, http).read();
      List<Json> calendars = new ArrayList<>();
      for (Json page :
          new GoogleApi(Service.CALENDAR, address, grant, http, size -> {}).pages(query)) {
        page.at("items").elements().forEach(calendars::add);
      }
      return calendars;
    } catch (ApiException e) {
      throw new InvalidInputException(e.why() + (e.isTransient() ? "" : "; " + e.advice()));
    } catch (FetchException e) {
      throw new InvalidInputException(e.getMessage() + "; " + e.advice());
    }
  }
}
