package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.lull.support.text.InvalidInputException;
import java.util.List;

/**
 * Reads {@code topics}. A broker may send a message once for each filter that matches it, and
 * nothing tells such copies from a message that was published twice.
 */
final class TopicFilters {

  private TopicFilters() {}

  static MqttTopicFilter parse(String text) {
    try {
      return MqttTopicFilter.of(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "is not a topic filter: + stands for one whole level, and # for all the rest");
    }
  }

  /** Leaves out each filter that another covers, and refuses two that overlap only in part. */
  static List<String> disjoint(List<MqttTopicFilter> written) {
    List<MqttTopicFilter> kept =
        written.stream()
            .distinct()
            .filter(filter -> written.stream().noneMatch(other -> covers(other, filter)))
            .toList();
    for (int i = 0; i < kept.size(); i++) {
      for (MqttTopicFilter earlier : kept.subList(0, i)) {
        if (overlap(earlier.getLevels(), kept.get(i).getLevels())) {
          throw new InvalidInputException(
              "%s and %s have topics in common, whose messages a broker may send twice; narrow one, or write one filter that covers both, with drop_when for the rest"
                  .formatted(earlier, kept.get(i)));
        }
      }
    }
    return kept.stream().map(MqttTopicFilter::toString).toList();
  }

  /**
   * Whether the wide filter gets every message of the narrow one. A leading wildcard does not match
   * topics that start with "$", and a shared subscription gets only some messages.
   */
  private static boolean covers(MqttTopicFilter wide, MqttTopicFilter narrow) {
    return !wide.isShared()
        && !narrow.isShared()
        && isReserved(wide.getLevels()) == isReserved(narrow.getLevels())
        && wide.matches(narrow)
        && !narrow.matches(wide);
  }

  private static boolean overlap(List<String> one, List<String> other) {
    if (isReserved(one) != isReserved(other)) {
      return false;
    }
    for (int level = 0; level < Math.max(one.size(), other.size()); level++) {
      if (level >= one.size() || level >= other.size()) {
        // "a/#" also matches "a".
        return (level < one.size() ? one : other).get(level).equals("#");
      }
      List<String> pair = List.of(one.get(level), other.get(level));
      if (pair.contains("#")) {
        return true;
      }
      if (!pair.contains("+") && !pair.get(0).equals(pair.get(1))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isReserved(List<String> levels) {
    return levels.get(0).startsWith("$");
  }
}
