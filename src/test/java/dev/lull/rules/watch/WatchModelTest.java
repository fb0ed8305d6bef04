package dev.lull.rules.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Random timelines against a model that keeps every event, and looks at them once a second. */
class WatchModelTest {

  private static final int END = 150;

  /** A repeat or a forget_after of 0 is not set. */
  private record Settings(String strategy, int window, int count, int repeat, int forgetAfter) {
    String yaml() {
      return "strategy: %s, window: %d, cancel_on: end, resolve_as: ok".formatted(strategy, window)
          + (strategy.equals("threshold") ? ", count: " + count : "")
          + (repeat > 0 ? ", repeat: " + repeat : "")
          + (forgetAfter > 0 ? ", forget_after: " + forgetAfter : "");
    }
  }

  @Test
  void theWatcherReleasesWhatTheModelDoes() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      Settings settings =
          new Settings(
              List.of("silence", "timeout", "threshold").get(seed % 3),
              1 + random.nextInt(8),
              1 + random.nextInt(4),
              random.nextBoolean() ? 0 : 1 + random.nextInt(6),
              random.nextBoolean() ? 0 : 1 + random.nextInt(15));
      List<String> in = new ArrayList<>();
      for (int time = 0; time < 100; time += random.nextInt(random.nextBoolean() ? 3 : 12)) {
        in.add(time + (random.nextInt(8) == 0 ? ":end" : ":e"));
      }

      // A store that is late misses repeats, and nothing else.
      String released =
          new OneKey(settings.yaml())
              .play(String.join(" ", in), () -> settings.repeat > 0 || random.nextBoolean())
              .runUntil(Timeline.at(END));

      assertThat(released.replaceAll("x\\d+", ""))
          .as("seed %d, %s, %s", seed, settings, in)
          .isEqualTo(new Model(settings).run(in));
    }
  }

  private static final class Model {
    final Settings settings;
    final List<String> out = new ArrayList<>();
    final List<Integer> seen = new ArrayList<>();
    int firedAt = -1;
    int now;

    Model(Settings settings) {
      this.settings = settings;
    }

    String run(List<String> in) {
      for (now = 0; now <= END; now++) {
        tick();
        in.stream().filter(word -> word.startsWith(now + ":")).forEach(this::take);
      }
      return String.join(" ", out);
    }

    void tick() {
      if (firedAt >= 0 && is("threshold") && !holds()) {
        resolve(last());
      } else if (firedAt >= 0
          && !isForgotten()
          && settings.repeat > 0
          && (now - firedAt) % settings.repeat == 0) {
        out.add(now + ":fired(" + last() + ")");
      }
      fireOrForget();
    }

    void take(String word) {
      if (firedAt >= 0 && (word.endsWith("end") || is("silence"))) {
        resolve(now);
      }
      if (word.endsWith("end")) {
        seen.clear();
      } else {
        seen.add(now);
        fireOrForget();
      }
    }

    void fireOrForget() {
      if (firedAt < 0 && !seen.isEmpty() && holds()) {
        firedAt = now;
        out.add(now + ":fired(" + last() + ")");
      }
      if (firedAt >= 0 && isForgotten()) {
        firedAt = -1;
        seen.clear();
      }
    }

    boolean holds() {
      return is("threshold")
          ? seen.stream().filter(time -> now - time < settings.window).count() >= settings.count
          : now - (is("silence") ? last() : seen.get(0)) >= settings.window;
    }

    boolean isForgotten() {
      return settings.forgetAfter > 0 && now - last() >= settings.forgetAfter;
    }

    void resolve(int data) {
      out.add(now + ":ok(" + data + ")");
      firedAt = -1;
    }

    int last() {
      return seen.get(seen.size() - 1);
    }

    boolean is(String strategy) {
      return settings.strategy.equals(strategy);
    }
  }
}
