package dev.lull.source.fetch;

import dev.lull.support.json.Json;

/**
 * The replication slot that a source has at its server. The slot outlives the source, and the
 * server keeps its log until it is dropped, so its status stays stored until a reset.
 *
 * @param server the user and the database, without a password
 * @param retainedWalBytes how much log the slot keeps the server from removing
 * @param lagBytes how much log the server has written since the source's stored position
 */
public record SlotStatus(String name, String server, long retainedWalBytes, long lagBytes) {

  static SlotStatus read(Json stored) {
    return new SlotStatus(
        stored.at("name").asText(),
        stored.at("server").asText(),
        stored.at("retained").asLong(),
        stored.at("lag").asLong());
  }

  Json toJson() {
    return Json.object(
        "name", name, "server", server, "retained", retainedWalBytes, "lag", lagBytes);
  }
}
