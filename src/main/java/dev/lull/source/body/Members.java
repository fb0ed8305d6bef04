package dev.lull.source.body;

import dev.lull.support.json.Json;
import dev.lull.support.text.Pieces;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Builds a JSON object, in which a name that is repeated gets a list of its values. */
final class Members {

  private final Map<String, Pieces> values = new LinkedHashMap<>();
  private final Set<String> repeated = new HashSet<>();

  void add(String name, Pieces json) {
    Pieces earlier = values.putIfAbsent(name, json);
    if (earlier != null) {
      earlier.add(",").add(json);
      repeated.add(name);
    }
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  Pieces toJson() {
    Pieces out = new Pieces().add("{");
    String before = "";
    for (Map.Entry<String, Pieces> member : values.entrySet()) {
      boolean isList = repeated.contains(member.getKey());
      out.add(before + Json.of(member.getKey()) + (isList ? ":[" : ":"));
      out.add(member.getValue()).add(isList ? "]" : "");
      before = ",";
    }
    return out.add("}");
  }
}
