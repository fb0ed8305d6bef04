package dev.lull.support.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonValuesTest {

  private static final List<String> NAMES =
      List.of("", "a", "\\u0061", "ab", "\\\"", "\\\\", "a\\\\", "é", "{", ":", "Aa", "BB");

  @Test
  void anObjectHasWhatItsMembersHave() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      StringJoiner text = new StringJoiner(",", "{", "}");
      for (int i = random.nextInt(40); i > 0; i--) {
        String name = NAMES.get(random.nextInt(NAMES.size())) + "x".repeat(random.nextInt(3));
        text.add("\"" + name + "\":" + List.of("null", "" + i, "[{\"a\":\"}\"}]").get(i % 3));
      }
      Json json = JsonReader.parse(text.toString());
      Map<?, ?> view = (Map<?, ?>) JsonValues.of(json);

      Map<String, Json> listed = new LinkedHashMap<>();
      view.forEach((name, value) -> listed.put((String) name, Json.of(value)));
      assertThat(listed).as(text.toString()).containsExactlyEntriesOf(json.members());
      listed.forEach((name, value) -> assertThat(Json.of(view.get(name))).isEqualTo(value));
      assertThat(view.containsKey("absent")).isFalse();
    }
  }

  @Test
  void aListGivesItsElementsInAnyOrder() {
    List<?> view = (List<?>) JsonValues.of(JsonReader.parse("[0, [1], \"2,\", null, {\"4\":[]}]"));

    List<String> found = new ArrayList<>();
    List.of(1, 4, 0, 3, 3, 2).forEach(at -> found.add(Json.of(view.get(at)).toString()));

    assertThat(found).containsExactly("[1]", "{\"4\":[]}", "0", "null", "null", "\"2,\"");
    assertThat(view).hasSize(5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "-0", "1e5", "0.00000001", "600.00", "9223372036854775808", "1e999999999"})
  void aNumberIsPrintedAsItWasWritten(String text) {
    assertThat(Json.of(JsonValues.of(Json.trusted(text)))).hasToString(text);
  }
}
