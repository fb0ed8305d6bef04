package dev.lull.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternsTest {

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
