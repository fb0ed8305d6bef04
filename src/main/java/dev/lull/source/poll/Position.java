package dev.lull.source.poll;

import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;

/**
 * Where polling stands, which is the source's stored cursor.
 *
 * <p>About once a day a poll is <em>whole</em>: it asks unconditionally, and so sees every item
 * that is listed. Seen items age by the count of these, and not by the clock, so that none is
 * forgotten during an outage or a long run of 304s.
 *
 * @param query the digest of the settings that {@code value} was got with
 * @param value what the {@code cursor} expression last gave
 * @param start that value when the present poll began
 * @param next the URL of the page to go on with; empty between polls
 * @param page how many pages the present poll has read
 * @param day how many whole polls have been completed
 * @param wholeAt when the last was, in seconds since 1970
 * @param whole whether the present poll is one
 */
record Position(
    String query,
    Json value,
    Json start,
    String next,
    long page,
    long day,
    long wholeAt,
    boolean whole) {

  /** With another query the stored value means something else, but what was seen stays seen. */
  static Position read(Json stored, String query) {
    if (!stored.at("query").asText().equals(query)) {
      long day = stored.isNull() ? 0 : stored.at("day").asLong();
      return new Position(query, Json.NULL, Json.NULL, "", 0, day, 0, false);
    }
    return new Position(
        query,
        stored.at("value"),
        stored.at("start"),
        stored.at("next").asText(),
        stored.at("page").asLong(),
        stored.at("day").asLong(),
        stored.at("whole_at").asLong(),
        stored.at("whole").equals(Json.of(true)));
  }

  Json toJson() {
    return Json.object(
        "query",
        query,
        "value",
        value,
        "start",
        start,
        "next",
        next,
        "page",
        page,
        "day",
        day,
        "whole_at",
        wholeAt,
        "whole",
        whole);
  }

  boolean isBetweenPolls() {
    return next.isEmpty();
  }

  Position begin(Instant now) {
    boolean due = now.getEpochSecond() - wholeAt >= Duration.ofDays(1).toSeconds();
    return new Position(query, value, value, "", 0, day, wholeAt, due);
  }

  /** After a page. One that gives no value, as an empty one may, leaves the value as it is. */
  Position advance(Json given, String nextUrl, Instant now) {
    boolean endsDay = whole && nextUrl.isEmpty();
    return new Position(
        query,
        given.or(value),
        start,
        nextUrl,
        page + 1,
        endsDay ? day + 1 : day,
        endsDay ? now.getEpochSecond() : wholeAt,
        whole);
  }

  /** Back to where the present poll began. */
  Position rewind() {
    return new Position(query, start, start, "", 0, day, wholeAt, false);
  }
}
