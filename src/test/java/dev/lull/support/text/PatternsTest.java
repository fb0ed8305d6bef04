package dev.lull.support.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternsTest {

  @ParameterizedTest
  @CsvSource({
    "a.* !a.b, a.b, false",
    "!a.b a.*, a.b, false",
    "a.* !a.b, a.c, true",
    "a.* !a.b, b, false",
    "!a.* !b, c, true",
    "!a.* !b, b, false"
  })
  void anExclusionAlwaysWins(String globs, String type, boolean matches) {
    assertThat(new Patterns(List.of(globs.split(" "))).matches(type)).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "*, '', true",
    "a.*, a.b.c, true",
    "*.updated, x.y.updated, true",
    "a*b*c, a.b.b.c, true",
    "a.b, aXb, false",
    "a*a, a, false",
    "a.*, a, false",
    "a?[b], a?[b], true",
    "A*, a, false"
  })
  void patterns(String glob, String type, boolean matches) {
    assertThat(new Patterns(List.of(glob)).matches(type)).isEqualTo(matches);
  }
}
