package dev.lull.app.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.http.Problem;
import dev.lull.testing.OwnHeap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FatalErrorsTest {

  @Test
  void aClassThatRanOutOfMemoryWhileItWasInitializedEndsTheProcess() throws IOException {
    assertThat(OwnHeap.run(BrokenClass.class, "-Xmx32m", "-XX:TieredStopAtLevel=1"))
        .containsSubsequence("survived one request", "cannot recover", "NoClassDefFoundError")
        .doesNotContain("still running");
  }

  @Test
  void aThreadThatDiesOfAFullHeapEndsTheProcess() throws IOException {
    assertThat(OwnHeap.run(FullHeap.class, "-Xmx32m", "-XX:TieredStopAtLevel=1"))
        .contains("cannot recover")
        .doesNotContain("still running");
  }

  static final class BrokenClass {
    static final class Hungry {
      static final byte[] TOO_LARGE = new byte[64 << 20];
    }

    public static void main(String[] arguments) {
      FatalErrors.exitOnThem();
      request();
      System.out.println("survived one request");
      request();
      System.out.println("still running");
    }

    private static void request() {
      CompletableFuture.<Object>supplyAsync(() -> Hungry.TOO_LARGE)
          .exceptionally(Problem::of)
          .join();
    }
  }

  static final class FullHeap {
    static final List<long[]> KEPT = new ArrayList<>();

    public static void main(String[] arguments) throws InterruptedException {
      FatalErrors.exitOnThem();
      Thread filling =
          new Thread(
              () -> {
                while (true) {
                  KEPT.add(new long[100]);
                }
              });
      filling.start();
      filling.join();
      KEPT.clear();
      System.out.println("still running");
    }
  }
}
