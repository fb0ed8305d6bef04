package dev.lull.support.database;

import dev.lull.support.json.Json;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a backup holds. A backup is a ZIP file with this as {@code manifest.json}, and with each
 * table's rows, in COPY's text format, as {@code tables/NAME}. Every later release must read it.
 *
 * @param version the last migration that the database had, which fixes its tables and columns
 * @param rows the number of rows of each table
 * @param sequences the last value of each sequence
 */
public record BackupManifest(
    int version, Instant takenAt, Map<String, Long> rows, Map<String, Long> sequences) {

  static final String ENTRY = "manifest.json";

  static String entryOf(String table) {
    return "tables/" + table;
  }

  static BackupManifest of(Json json) {
    return new BackupManifest(
        (int) json.at("lull_schema_version").asLong(),
        Instant.parse(json.at("taken_at").asText()),
        numbers(json.at("rows")),
        numbers(json.at("sequences")));
  }

  public long totalRows() {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  Json toJson() {
    return Json.object(
        "lull_schema_version",
        version,
        "taken_at",
        takenAt.toString(),
        "rows",
        rows,
        "sequences",
        sequences);
  }

  private static Map<String, Long> numbers(Json object) {
    Map<String, Long> numbers = new TreeMap<>();
    object.forEachMember((name, value) -> numbers.put(name, value.asLong()));
    return numbers;
  }
}
