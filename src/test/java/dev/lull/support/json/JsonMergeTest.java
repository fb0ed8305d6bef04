package dev.lull.support.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.OwnHeap;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class JsonMergeTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          {"a":1,"b":{"x":1}} {"b":{"y":2.50},"a":[3]} => {"a":[3],"b":{"x":1,"y":2.50}}
          {"a":{"x":1},"b":1} {"a":null} {"a":{"y":2}} => {"a":{"y":2},"b":1}
          {"a":1} [1] {"b":2} {} => {"b":2}
          {"a":1} "text" => "text"
          {"a":{"x":1}} {"\\u0061":{"y":2}} => {"a":{"x":1,"y":2}}
          """)
  void objectsMergeAndAnythingElseReplaces(String layers, String merged) {
    assertThat(JsonMerge.of(JsonReader.parseAll(layers, 9))).hasToString(merged);
  }

  @Test
  void agreesWithMergingMaps() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      List<Json> layers = Stream.generate(() -> randomValue(random, 4)).limit(6).toList();

      assertThat(JsonMerge.of(layers))
          .as("seed " + seed)
          .isEqualTo(layers.stream().reduce(JsonMergeTest::mergeMaps).orElseThrow());
    }
  }

  @Test
  void aWindowOfTheLargestSizeMergesInHalfOfASmallHeap() throws Exception {
    assertThat(OwnHeap.run(WideLayers.class, "-Xmx128m").strip()).isEqualTo("1800000 members");
  }

  /** 24 layers of 75,000 distinct members, 23 MB in all. */
  static final class WideLayers {
    public static void main(String[] args) {
      List<Json> layers = IntStream.range(0, 24).mapToObj(WideLayers::layer).toList();
      int[] count = {0};
      JsonMerge.of(layers).forEachMember((name, value) -> count[0]++);
      System.out.print(count[0] + " members");
    }

    private static Json layer(int n) {
      return Json.trusted(
          IntStream.range(n * 75_000, (n + 1) * 75_000)
              .mapToObj(member -> "\"k" + member + "\":1")
              .collect(joining(",", "{", "}")));
    }
  }

  private static Json mergeMaps(Json under, Json over) {
    if (!under.isObject() || !over.isObject()) {
      return over;
    }
    Map<String, Json> members = under.members();
    over.forEachMember((name, value) -> members.merge(name, value, JsonMergeTest::mergeMaps));
    return Json.of(members);
  }

  private static Json randomValue(Random random, int depth) {
    if (depth == 0 || random.nextInt(5) == 0) {
      return Json.of(Arrays.asList(null, 1, "},\"", List.of(Map.of())).get(random.nextInt(4)));
    }
    Map<String, Json> members = Json.EMPTY_OBJECT.members();
    for (int i = random.nextInt(5); i > 0; i--) {
      members.put("k" + random.nextInt(4), randomValue(random, depth - 1));
    }
    return Json.of(members);
  }
}
