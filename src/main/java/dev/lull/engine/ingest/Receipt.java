package dev.lull.engine.ingest;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.List;

/** The answer to a request whose events were committed. */
public record Receipt(int accepted, int duplicates, List<Rejection> rejected, List<String> notes) {

  public record Rejection(int index, String reason) {}

  public Json toJson() {
    List<Json> rejections = new ArrayList<>();
    rejected.forEach(
        rejection ->
            rejections.add(Json.object("index", rejection.index, "reason", rejection.reason)));
    return Json.object(
        "accepted", accepted, "duplicates", duplicates, "rejected", rejections, "notes", notes);
  }
}
