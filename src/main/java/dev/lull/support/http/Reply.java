package dev.lull.support.http;

import dev.lull.support.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;

/** A whole response. */
public record Reply(int status, String contentType, String body, Map<String, String> headers) {

  public static final Reply OK = json(200, Json.object("status", "ok"));

  public static Reply json(int status, Json body) {
    return new Reply(status, "application/json", body.toString(), Map.of());
  }

  public Reply with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new Reply(status, contentType, body, more);
  }
}
