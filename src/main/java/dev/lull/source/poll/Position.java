package dev.lull.source.poll;

import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;

/**
 * Where polling stands, which is the source's stored cursor.
 *
 * <p>About once a day a poll is <em>full</em>: it asks unconditionally, and so sees every item that
 * is listed. Seen items age by the count of full polls, and not by the clock, so that none is
 * forgotten during an outage or a long run of 304s.
 *
 * @param query the digest of the settings under which {@code value} was read
 * @param value what the {@code cursor} expression last gave
 * @param start that value when the present poll began
 * @param next the URL of the page to go on with, or the value of {@code page} as JSON; empty
 *     between polls
 * @param page how many pages the present poll has read
 * @param day how many full polls have been completed
 * @param fullAt when the last full poll ended, in seconds since 1970
 * @param isFull whether the present poll is full
 */
record Position(
    String query,
    Json value,
    Json start,
    String next,
    long page,
    long day,
    long fullAt,
    boolean isFull) {

  /**
   * Under another query the stored value is dropped, but the day is kept, since items age by it.
   */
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
        fullAt,
        "whole",
        isFull);
  }

  boolean isBetweenPolls() {
    return next.isEmpty();
  }

  Position begin(Instant now) {
    boolean due = now.getEpochSecond() - fullAt >= Duration.ofDays(1).toSeconds();
    return new Position(query, value, value, "", 0, day, fullAt, due);
  }

  /** The position after a page. A page that gives no value leaves the value as it is. */
  Position advance(Json given, String nextPage, Instant now) {
    boolean endsDay = isFull && nextPage.isEmpty();
    return new Position(
        query,
        given.or(value),
        start,
        nextPage,
        page + 1,
        endsDay ? day + 1 : day,
        endsDay ? now.getEpochSecond() : fullAt,
        isFull);
  }

  /** The position at which the present poll began. */
  Position rewind() {
    return new Position(query, start, start, "", 0, day, fullAt, false);
  }
}
