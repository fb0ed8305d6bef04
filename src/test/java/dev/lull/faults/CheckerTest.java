package dev.lull.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.faults.Checker.Released;
import dev.lull.faults.FateChecker.Fate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The fault run proves something only if its checker catches a planted fault. */
class CheckerTest {

  private static final String K = Treatment.COLLECTED.entity(0, 0);
  private static final Released FIRST = new Released(1, K, List.of(0L, 1L));
  private static final Released SECOND = new Released(2, K, List.of(2L));
  private static final List<Released> BOTH = List.of(FIRST, SECOND);

  @Test
  void aRepeatedDeliveryIsNoViolation() {
    assertThat(check(BOTH, List.of(FIRST, FIRST, SECOND))).isEmpty();
  }

  @Test
  void aLostOrDoubledEventIsCaught() {
    List<Released> doubled = List.of(FIRST, new Released(2, K, List.of(1L, 2L)));

    assertThat(check(List.of(FIRST), List.of(FIRST)))
        .singleElement()
        .asString()
        .contains("each acknowledged event once");
    assertThat(check(doubled, doubled))
        .singleElement()
        .asString()
        .contains("each acknowledged event once");
  }

  @Test
  void aMissingAlteredOrOvertakenDeliveryIsCaught() {
    assertThat(check(BOTH, List.of(FIRST))).containsExactly("2 was never delivered");
    assertThat(check(BOTH, List.of(SECOND, FIRST))).containsExactly("1 was delivered out of order");
    assertThat(check(BOTH, List.of(new Released(1, K, List.of(0L)), FIRST, SECOND)))
        .containsExactly("1 was delivered but is not stored so");
  }

  @Test
  void aFateThatIsMissingDoubledOrUntrueIsCaught() {
    Fate last = new Fate("released", 2);
    assertThat(checkFates(last)).isEmpty();

    assertThat(checkFates()).contains(K + "/2 has the fates []");
    assertThat(checkFates(last, last)).anyMatch(text -> text.startsWith(K + "/2 has the fates"));
    assertThat(checkFates(new Fate("waiting", 0))).contains(K + "/2 cannot end as waiting");
    assertThat(checkFates(new Fate("dropped", 0))).contains(K + "/2 cannot end as dropped");
    assertThat(checkFates(new Fate("released", 1)))
        .contains(
            K + "/2 is said to be released in 1, which the receiver did not get so",
            "1 stands for 2 events, but is the fate of 3");
    assertThat(checkFates(new Fate("folded", 2)))
        .contains("2 is said to have released 0 of its events");
  }

  @Test
  void anEventThatWasDeliveredIsNoRepeat() {
    String flapping = Treatment.FLAPPING.entity(0, 0);
    List<Released> received = List.of(new Released(1, flapping, List.of(0L)));

    assertThat(
            FateChecker.violations(
                Map.of(flapping, 1L), id -> List.of(new Fate("repeat", 0)), received))
        .contains("1 stands for 1 events, but is the fate of 0");
  }

  private static List<String> checkFates(Fate... ofLast) {
    Map<String, List<Fate>> fates =
        Map.of(
            K + "/0",
            List.of(new Fate("folded", 1)),
            K + "/1",
            List.of(new Fate("released", 1)),
            K + "/2",
            List.of(ofLast));
    return FateChecker.violations(Map.of(K, 3L), fates::get, BOTH);
  }

  private static List<String> check(List<Released> stored, List<Released> received) {
    return Checker.violations(Map.of(K, 3L), stored, received);
  }
}
