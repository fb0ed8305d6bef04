package dev.lull.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The quick, seeded twin of {@code bench/fuzz}. */
class ParsersTest {

  @ParameterizedTest
  @EnumSource
  void aMangledSeedGivesAResultOrAClearError(Parser parser) {
    Random random = new Random(1);
    for (String seed : parser.seeds) {
      for (int i = 0; i < 100; i++) {
        int cut = random.nextInt(seed.length());
        String text =
            seed.substring(0, cut)
                + seed.charAt(random.nextInt(seed.length()))
                + seed.substring(Math.min(seed.length(), cut + random.nextInt(3)));

        assertThatCode(() -> parser.read(text)).as("%s", text).doesNotThrowAnyException();
      }
    }
  }
}
