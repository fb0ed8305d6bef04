package dev.lull.source.poll;

import dev.lull.support.json.Json;

/**
 * What is kept of a page, so that it can be asked for conditionally and a 304 still leads on. Each
 * page has its own validators, since new items may appear on any of them.
 *
 * @param request a digest of the request that it answered
 * @param modified its {@code Last-Modified} header
 * @param cursor what the {@code cursor} expression gave for it
 * @param next the link to the next page with its secrets hidden, or what {@code page} gave as JSON;
 *     empty on the last page
 * @param itemsHash equal for pages that list the same items
 */
record PolledPage(
    String request, Json etag, Json modified, Json cursor, String next, long itemsHash) {

  static PolledPage read(Json stored) {
    return new PolledPage(
        stored.at("request").asText(),
        stored.at("etag"),
        stored.at("modified"),
        stored.at("cursor"),
        stored.at("next").asText(),
        stored.at("items").or(Json.of(0)).asLong());
  }

  PolledPage leadingTo(String link) {
    return new PolledPage(request, etag, modified, cursor, link, itemsHash);
  }

  Json toJson() {
    return Json.object(
        "request", request,
        "etag", etag,
        "modified", modified,
        "cursor", cursor,
        "next", next,
        "items", itemsHash);
  }
}
