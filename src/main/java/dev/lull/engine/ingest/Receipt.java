package dev.lull.engine.ingest;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.List;

/** The answer to a request whose events were committed. */
public record Receipt(int accepted, int duplicates, List<Rejection> rejected, List<String> notes) {

  static final Receipt EMPTY = new Receipt(0, 0, List.of(), List.of());

  public record Rejection(int index, String reason) {}

  /** The receipt of a request whose next part had this one. Each part has all the notes. */
  Receipt plus(Receipt next) {
    List<Rejection> all = new ArrayList<>(rejected);
    all.addAll(next.rejected);
    return new Receipt(accepted + next.accepted, duplicates + next.duplicates, all, next.notes);
  }

  public Json toJson() {
    List<Json> rejections = new ArrayList<>();
    rejected.forEach(
        rejection ->
            rejections.add(Json.object("index", rejection.index, "reason", rejection.reason)));
    return Json.object(
        "accepted", accepted, "duplicates", duplicates, "rejected", rejections, "notes", notes);
  }
}
