package dev.lull.support.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanonicalTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          {"b":[1.50,{"y":1e2,"x":{}}],"a":"\\u0041"} => {"a":"A","b":[1.5,{"x":{},"y":100}]}
          {"a":1,"a":[[],[null]]} => {"a":[[],[null]]}
          [-0.0,true,1e9999] => [0,true,1e9999]
          """)
  void equalValuesShareOneText(String json, String canonical) {
    assertThat(Canonical.of(JsonReader.parse(json))).isEqualTo(canonical);
  }

  @Test
  void aValueThatWouldFillTheHeapIsRefused() {
    Json numbers = Json.trusted("[" + "1e999,".repeat(2000) + "0]");
    Json wide =
        Json.trusted(
            IntStream.range(0, 200_001)
                .mapToObj(n -> "\"" + n + "\":0")
                .collect(joining(",", "{", "}")));

    assertThatThrownBy(() -> Canonical.of(numbers)).hasMessageContaining("very large numbers");
    assertThatThrownBy(() -> Canonical.of(wide)).hasMessageContaining("more than 200000 members");
    assertThatThrownBy(wide::members).hasMessageContaining("more than 200000 members");
  }
}
