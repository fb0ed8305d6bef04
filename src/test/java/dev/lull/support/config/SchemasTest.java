package dev.lull.support.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.lull.app.server.Config;
import dev.lull.support.json.Json;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

class SchemasTest {

  private static final Json TEXT = Schemas.of(Config.KEYS);
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
  private static final Schema SCHEMA = REGISTRY.getSchema(TEXT.toString());
  private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml\n(.*?)```");

  @Test
  void itIsAValidSchema() {
    Schema draft = REGISTRY.getSchema(SchemaLocation.of(TEXT.at("$schema").asText()));

    assertThat(draft.validate(TEXT.toString(), InputFormat.JSON)).isEmpty();
  }

  @Test
  void itAcceptsEveryShippedExampleAndThoseOfTheManual() throws IOException {
    List<String> examples = new ArrayList<>();
    for (Path file : files("config", ".yaml")) {
      examples.add(Files.readString(file));
    }
    for (Path page : files("docs", ".md")) {
      examples.addAll(yamlIn(page));
    }
    examples.removeIf(yaml -> !yaml.matches("(?s)(.*\n)?sources:.*"));

    assertThat(examples)
        .hasSizeGreaterThan(15)
        .allSatisfy(yaml -> assertThat(complaints(yaml)).isEmpty());
  }

  @Test
  void itTakesWhatTheReaderTakes() {
    String yaml =
        """
        $schema: lull.schema.json
        server: {port: "${PORT}", max_body: $SIZE, admin_token: 007}
        defaults:
        sources:
          github:
            coalesce: {match: "*", strategy: $STRATEGY, window: 90, emit: Both, max_wait: none}
          gmail: {type: http}
        sink:
          http_pull:
        """;

    Config.read(
        new ConfigFile("f", yaml, Map.of("PORT", "1", "SIZE", "1MB", "STRATEGY", "debounce")));
    assertThat(complaints(yaml)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          {sources: {}, snks: {}} => snks
          {sources: {}, server: {port: eighty}} => /server/port
          {sources: {a: {type: htp}}} => /sources/a/type
          {sources: {a: {token: t}}} => 'type'
          {sources: {github: {secert: s}}} => secert
          {sources: {a: {type: http, topics: [t]}}} => topics
          {sources: {http: {coalesce: [{match: x, strategy: batch, windw: 1s}]}}} => windw
          {sources: {http: {map: {entityid: x}}}} => entityid
          {sources: {}, sinks: {a: {type: webhook, url: u, timeout: soon}}} => /sinks/a/timeout
          {sources: {}, sinks: {a: {type: webhook}}} => 'url'
          """)
  void itRefusesAMistake(String yaml, String place) {
    assertThat(complaints(yaml).toString()).contains(place);
  }

  @Test
  void everyKeyThatIsDeclaredIsInItWithItsDescription() throws Exception {
    String schema = TEXT.toString();
    List<String> missing = new ArrayList<>();
    for (Path file : files("src/main/java", ".java")) {
      if (Files.readString(file).contains("Key.of(")) {
        String name = file.toString().replaceAll("^src/main/java/|\\.java$", "").replace('/', '.');
        for (Field field : Class.forName(name).getDeclaredFields()) {
          if (Modifier.isStatic(field.getModifiers())
              && field.trySetAccessible()
              && field.get(null) instanceof Key<?> key
              && !key.name().equals("type")
              && (key.description().isBlank()
                  || !schema.contains(Json.of(key.description()).toString()))) {
            missing.add(name + "." + field.getName());
          }
        }
      }
    }

    assertThat(missing).isEmpty();
  }

  private static List<String> complaints(String yaml) {
    Load load = new Load(LoadSettings.builder().setSchema(new CoreSchema()).build());
    return SCHEMA.validate(Json.of(load.loadFromString(yaml)).toString(), InputFormat.JSON).stream()
        .map(Object::toString)
        .toList();
  }

  private static List<String> yamlIn(Path page) throws IOException {
    return YAML_BLOCK
        .matcher(Files.readString(page))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static List<Path> files(String folder, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(folder))) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }
}
