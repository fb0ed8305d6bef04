package dev.lull.json;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays JSON values over one another: objects merge deeply, and anything else replaces. */
public final class JsonMerge {

  private final Map<String, Object> members = new LinkedHashMap<>();

  private JsonMerge() {}

  /** Later values win. The cost is one pass over each value, however deep it is. */
  public static Json of(List<Json> layers) {
    JsonMerge root = new JsonMerge();
    for (Json layer : layers) {
      root.lay("", layer.detached(), 0);
    }
    return Json.of(plain(root).get(""));
  }

  /** Lays the value that starts at an offset over a member, and returns where it ends. */
  private int lay(String name, Json layer, int start) {
    String text = layer.toString();
    if (text.charAt(start) != '{') {
      Json value = layer.valueAt(start);
      members.put(name, value);
      return start + value.length();
    }
    JsonMerge object = members.get(name) instanceof JsonMerge earlier ? earlier : new JsonMerge();
    members.put(name, object);
    int at = start + 1;
    while (text.charAt(at) != '}') {
      int nameStart = text.charAt(at) == ',' ? at + 1 : at;
      Json member = layer.valueAt(nameStart);
      at = object.lay(member.asText(), layer, nameStart + member.length() + 1);
    }
    return at + 1;
  }

  private static Map<String, Object> plain(JsonMerge object) {
    object.members.replaceAll(
        (name, value) -> value instanceof JsonMerge inner ? plain(inner) : value);
    return object.members;
  }
}
