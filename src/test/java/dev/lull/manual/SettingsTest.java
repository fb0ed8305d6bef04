package dev.lull.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.app.server.Config;
import dev.lull.support.config.Schemas;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The manual's tables of settings agree with {@code lull schema}.
 *
 * <p>A comment before each table says where in the file its keys go, such as {@code <!-- keys of:
 * sinks.webhook -->}. A source or sink is named by its type, and "*" is any type that has the key.
 */
class SettingsTest {

  private static final Pattern TABLE = Pattern.compile("<!-- keys of: (.*) -->\n((?:\\|.*\n)+)");
  private static final Map<String, Json> DEFINITIONS =
      Schemas.of(Config.KEYS).at("definitions").members();

  /** The schema of each key, by a path such as ".sinks.webhook.oauth2.scope". */
  private static final Map<String, Json> KEYS = new TreeMap<>();

  private static final List<Row> ROWS = new ArrayList<>();

  private record Row(Page page, String key, List<String> paths, String fallback) {}

  static {
    collect("", Schemas.of(Config.KEYS));
    // "sink" is another spelling of "sinks", and a type is not a key.
    KEYS.keySet().removeIf(path -> path.matches("\\.sink\\..*|\\.(sources|sinks)\\.\\w+"));
    for (Page page : Page.all()) {
      TABLE
          .matcher(page.text())
          .results()
          .forEach(table -> readTable(page, table.group(1), table.group(2)));
    }
  }

  @Test
  void everySettingIsInExactlyOneTable() {
    Map<String, List<Page>> pages = new TreeMap<>();
    KEYS.keySet().forEach(path -> pages.put(path, new ArrayList<>()));
    ROWS.forEach(row -> row.paths.forEach(path -> pages.get(path).add(row.page)));

    // A group, such as "server", needs no row beside those of its keys.
    pages
        .entrySet()
        .removeIf(
            key ->
                key.getValue().size() == 1 || (key.getValue().isEmpty() && isGroup(key.getKey())));
    assertThat(pages).as("settings that are in no table or in several").isEmpty();
  }

  @Test
  void everyRowIsASetting() {
    assertThat(ROWS.stream().filter(row -> row.paths.isEmpty())).isEmpty();
  }

  @Test
  void aRowHasTheDefaultThatTheSchemaGives() {
    List<String> wrong = new ArrayList<>();
    for (Row row : ROWS) {
      row.paths.stream()
          .map(path -> KEYS.get(path).at("default"))
          .flatMap(value -> value.isArray() ? value.elements() : Stream.of(value))
          .filter(value -> !value.isNull() && !value.isObject())
          .filter(value -> !row.fallback.contains(value.asText()))
          .forEach(value -> wrong.add(row.page + ": " + row.key + " defaults to " + value));
    }

    assertThat(wrong).isEmpty();
  }

  private static void readTable(Page page, String places, String table) {
    String parent =
        Arrays.stream(places.split(" "))
            .map(
                place ->
                    place.equals(".") ? "" : "\\." + place.replace(".", "\\.").replace("*", "\\w+"))
            .collect(joining("|"));
    for (List<String> cells : Page.rows(table)) {
      for (String key : Page.found("`([^`]+)`", cells.get(0))) {
        Pattern path = Pattern.compile("(" + parent + ")\\." + Pattern.quote(key));
        List<String> paths = KEYS.keySet().stream().filter(path.asMatchPredicate()).toList();
        ROWS.add(new Row(page, key, paths, cells.get(2)));
      }
    }
  }

  /** Finds the keys under a schema, through its references, lists and alternatives. */
  private static void collect(String path, Json schema) {
    if (schema.isArray()) {
      schema.elements().forEach(alternative -> collect(path, alternative));
    } else if (schema.isObject()) {
      Map<String, Json> members = resolved(schema).members();
      members
          .getOrDefault("properties", Json.EMPTY_OBJECT)
          .forEachMember(
              (name, key) -> {
                KEYS.put(path + "." + name, resolved(key));
                collect(path + "." + name, key);
              });
      // Beside "properties", other members only repeat the types under names of the user's choice.
      if (!members.containsKey("properties")) {
        Stream.of("else", "anyOf", "additionalProperties")
            .forEach(way -> collect(path, members.getOrDefault(way, Json.NULL)));
      }
    }
  }

  private static Json resolved(Json schema) {
    Json reference = schema.at("$ref");
    return reference.isNull()
        ? schema
        : DEFINITIONS.get(reference.asText().replace("#/definitions/", ""));
  }

  private static boolean isGroup(String path) {
    return KEYS.keySet().stream().anyMatch(other -> other.startsWith(path + "."));
  }
}
