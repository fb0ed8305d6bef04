package dev.lull.app.cli;

import dev.lull.support.json.Json;
import java.util.function.Function;

/** One column of a table of JSON items: its heading, and what it shows of each. */
record Column(String heading, Function<Json, Object> cell) {

  static Column of(String heading, String... path) {
    return new Column(heading, item -> item.at(path));
  }

  static Column time(String heading, String... path) {
    return new Column(heading, item -> toTheSecond(item.at(path)));
  }

  static String toTheSecond(Json instant) {
    return instant.asText().replaceFirst("\\.\\d+", "");
  }
}
