package dev.lull.faults;

import dev.lull.support.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** What the fault run's configuration does with an entity's events. It is also their type. */
enum Treatment {
  COLLECTED,
  /** Debounced on a value, so that some are repeats and some windows revert. */
  FLAPPING,
  PASSED,
  DROPPED;

  static Treatment pick(Random random) {
    int lot = random.nextInt(16);
    return lot < 3 ? values()[lot + 1] : COLLECTED;
  }

  static Treatment of(String entity) {
    return valueOf(entity.substring(0, entity.indexOf('-')).toUpperCase(Locale.ROOT));
  }

  String entity(int sender, int number) {
    return Text.word(this) + "-" + sender + "-" + number;
  }

  boolean keepsEveryEvent() {
    return this == COLLECTED || this == PASSED;
  }

  List<String> finalFates() {
    return switch (this) {
      case COLLECTED -> List.of("released", "folded");
      case FLAPPING -> List.of("released", "folded", "repeat", "reverted");
      case PASSED -> List.of("released");
      case DROPPED -> List.of("dropped");
    };
  }
}
