package dev.lull.support.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7001, 256 << 10, (256 << 10) + 1, 3 << 20})
  void givesBackWhatWasWrittenAndShowsNoFile(int length) throws IOException {
    byte[] body = new byte[length];
    new Random(length).nextBytes(body);

    try (Spool spool = new Spool()) {
      for (int at = 0; at < length; at += 7000) {
        spool.write(ByteBuffer.wrap(body, at, Math.min(7000, length - at)));
      }

      assertThat(spool.toBytes()).isEqualTo(body);
      assertThat(spool.toBytes()).isEqualTo(body);
      assertThat(Path.of(System.getProperty("java.io.tmpdir")))
          .isDirectoryNotContaining("glob:**/lull-body*");
    }
  }
}
