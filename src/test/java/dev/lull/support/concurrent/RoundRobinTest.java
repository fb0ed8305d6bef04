package dev.lull.support.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoundRobinTest {

  @Test
  void keysAreServedInRotationAndEachKeepsItsOrder() {
    RoundRobin<Character, String> queue = new RoundRobin<>();
    List.of("a1", "a2", "a3", "b1", "b2", "c1", "d1")
        .forEach(item -> queue.add(item.charAt(0), item));

    assertThat(queue.removeIf(item -> item.equals("d1"))).containsExactly("d1");
    queue.addFirst('b', queue.take('b'));
    List<String> served = new ArrayList<>();
    while (!queue.isEmpty()) {
      served.add(queue.take());
    }

    assertThat(served).containsExactly("b1", "a1", "c1", "b2", "a2", "a3");
  }
}
