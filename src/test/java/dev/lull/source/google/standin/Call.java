package dev.lull.source.google.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A request to one of the APIs, with the scopes of its token. */
public record Call(
    String path, Map<String, List<String>> parameters, Set<String> scopes, int pageSize) {

  /** One page of a list, and the token of the next if there is one. */
  record Page<T>(List<T> items, String next) {}

  static Map<String, List<String>> decode(String query) {
    Map<String, List<String>> parameters = new HashMap<>();
    for (String pair : query == null ? new String[0] : query.split("&")) {
      String[] parts = pair.split("=", 2);
      parameters
          .computeIfAbsent(parts[0], name -> new ArrayList<>())
          .add(URLDecoder.decode(parts[1], UTF_8));
    }
    return parameters;
  }

  /** Empty if it was not given. */
  public String get(String name) {
    return parameters.getOrDefault(name, List.of("")).get(0);
  }

  public boolean has(String name) {
    return parameters.containsKey(name);
  }

  boolean flag(String name) {
    return get(name).equals("true");
  }

  void allow(String names) {
    List<String> known = List.of((names + " fields prettyPrint").split(" "));
    parameters.keySet().forEach(name -> require(known.contains(name), "Unknown parameter " + name));
  }

  void require(boolean condition, String message) {
    if (!condition) {
      throw Refusal.misuse(message + " in " + path);
    }
  }

  void needsAnyOf(String... names) {
    if (Arrays.stream(names)
        .noneMatch(name -> scopes.contains("https://www.googleapis.com/auth/" + name))) {
      throw new Refusal(
          403, "insufficientPermissions", "Request had insufficient authentication scopes.");
    }
  }

  /** A page may be shorter than was asked for. */
  int limit(String parameter, int most) {
    int asked = has(parameter) ? Integer.parseInt(get(parameter)) : 100;
    require(asked >= 1 && asked <= most, "Invalid " + parameter);
    return Math.min(asked, pageSize);
  }

  /** Every second page is empty, as Google's may be. */
  <T> Page<T> page(List<T> all, String parameter, int most) {
    int limit = limit(parameter, most);
    String token = has("pageToken") ? get("pageToken") : "at0";
    if (token.startsWith("empty")) {
      return new Page<>(List.of(), token.replace("empty", "at"));
    }
    int from = Math.min(all.size(), Integer.parseInt(token.substring(2)));
    int to = Math.min(all.size(), from + limit);
    return new Page<>(all.subList(from, to), to < all.size() ? "empty" + to : null);
  }

  /** Leaves out what is null, and what the mask does not name. */
  Json answer(String schema, Object... namesAndValues) {
    return masked(schema, Json.object(namesAndValues));
  }

  Json masked(String schema, Json whole) {
    FieldMask mask = has("fields") ? FieldMask.parse(get("fields")) : new FieldMask(Map.of());
    mask.checkAgainst(FieldMask.parse(schema));
    return mask.apply(whole);
  }
}
