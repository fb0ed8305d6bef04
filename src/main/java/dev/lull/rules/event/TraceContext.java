package dev.lull.rules.event;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The two headers of W3C Trace Context. Lull makes no spans, so it passes them on unchanged, and
 * keeps them in an event's meta under their own names meanwhile.
 *
 * @param headers none, or a valid {@code traceparent} and perhaps a {@code tracestate}
 */
public record TraceContext(Map<String, String> headers) {

  public static final TraceContext NONE = new TraceContext(Map.of());
  public static final String PARENT = "traceparent";

  private static final String STATE = "tracestate";

  /** Neither id may be all zeros. Only a version after 00 may add fields, and ff is no version. */
  private static final Pattern VALID_PARENT =
      Pattern.compile(
          "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
              + "(-[!-~&&[^,]]{0,200})?");

  private static final Pattern VALID_ENTRY =
      Pattern.compile("[a-z0-9][a-z0-9_*/@-]{0,255}=[ -~&&[^,=]]{1,256}");

  private static final int MAX_ENTRIES = 32;
  private static final int MAX_STATE_LENGTH = 512;
  private static final int LONG_ENTRY = 128;

  /** Reads the headers through a function that gives all the values of a name, in order. */
  public static TraceContext ofHeaders(Function<String, List<String>> values) {
    List<String> parents = values.apply(PARENT);
    if (parents.size() != 1 || !VALID_PARENT.matcher(parents.get(0).strip()).matches()) {
      return NONE;
    }
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put(PARENT, parents.get(0).strip());
    String state = validState(String.join(",", values.apply(STATE)));
    if (state != null) {
      headers.put(STATE, state);
    }
    return new TraceContext(headers);
  }

  /** The context in an event's meta. It is checked, since a sender may have written anything. */
  public static TraceContext ofMeta(Json meta) {
    return ofHeaders(
        name -> meta.at(name).isString() ? List.of(meta.at(name).asText()) : List.of());
  }

  /** Adds this context to a JSON object, unless that has a valid one of its own. */
  public Json addTo(Json object) {
    if (headers.isEmpty() || !ofMeta(object).equals(NONE)) {
      return object;
    }
    Map<String, Json> members = object.members();
    members.remove(STATE);
    headers.forEach((name, value) -> members.put(name, Json.of(value)));
    return Json.of(members);
  }

  /** An upper bound on the bytes that this context adds to a JSON object or a Kafka record. */
  public int size() {
    return headers.values().stream().mapToInt(value -> 2 * value.length() + 20).sum();
  }

  /** Null if it is empty or not valid. One that is too long loses whole entries, as W3C says. */
  private static @Nullable String validState(String state) {
    List<String> entries =
        new ArrayList<>(
            Arrays.stream(state.split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList());
    if (entries.size() > MAX_ENTRIES
        || !entries.stream().allMatch(VALID_ENTRY.asMatchPredicate())) {
      return null;
    }
    while (String.join(",", entries).length() > MAX_STATE_LENGTH) {
      int lastLong =
          entries.stream().map(it -> it.length() > LONG_ENTRY).toList().lastIndexOf(true);
      entries.remove(lastLong < 0 ? entries.size() - 1 : lastLong);
    }
    return entries.isEmpty() ? null : String.join(",", entries);
  }
}
