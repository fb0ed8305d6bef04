package dev.lull.support.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TextTest {
  private static final String LONG = "a\ud83d\ude00\ufeff\ufffd".repeat(10_000);

  @Test
  void aLongTextLosesOnlyItsByteOrderMark() {
    assertThat(Text.decode(("\ufeff" + LONG).getBytes(UTF_8), UTF_8)).isEqualTo(LONG);
    assertThat(Text.decode(new byte[0], UTF_8)).isEmpty();
  }

  @Test
  void oneThatEndsWithinACharacterIsRefused() {
    byte[] bytes = LONG.getBytes(UTF_8);

    assertThatThrownBy(() -> Text.decode(Arrays.copyOf(bytes, bytes.length - 1), UTF_8))
        .hasMessage("the text is not valid UTF-8");
  }
}
