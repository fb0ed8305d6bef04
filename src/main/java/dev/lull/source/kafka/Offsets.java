package dev.lull.source.kafka;

import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A source's cursor: the next offset of each partition. It is stored as {@code {"orders": {"id":
 * "...", "next": [17, 4]}}}. A topic that leaves the configuration stays here, in case it returns.
 */
final class Offsets {

  private final Map<String, Topic> topics = new TreeMap<>();

  /** The id tells a topic from a later one of its name. It is empty until the topic exists. */
  private record Topic(String id, List<Long> next) {}

  Offsets(Json cursor) {
    cursor.forEachMember(
        (name, topic) ->
            topics.put(
                name,
                new Topic(
                    topic.at("id").asText(),
                    new ArrayList<>(topic.at("next").elements().map(Json::asLong).toList()))));
  }

  /** The topic's id, or null if the source has never looked the topic up. */
  @Nullable String idOf(String topic) {
    Topic known = topics.get(topic);
    return known == null ? null : known.id;
  }

  /** Forgets a topic's offsets. */
  void restart(String topic, String id) {
    topics.put(topic, new Topic(id, new ArrayList<>()));
  }

  /** New partitions must be added in order. */
  void move(TopicPartition partition, long offset) {
    List<Long> next = next(partition.topic());
    if (partition.partition() == next.size()) {
      next.add(offset);
    } else {
      next.set(partition.partition(), offset);
    }
  }

  int partitionsOf(String topic) {
    return next(topic).size();
  }

  Map<TopicPartition, Long> of(Iterable<TopicPartition> partitions) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    partitions.forEach(at -> offsets.put(at, next(at.topic()).get(at.partition())));
    return offsets;
  }

  Json toJson() {
    Map<String, Json> cursor = new TreeMap<>();
    topics.forEach(
        (name, topic) -> cursor.put(name, Json.object("id", topic.id, "next", topic.next)));
    return Json.of(cursor);
  }

  private List<Long> next(String topic) {
    return topics.computeIfAbsent(topic, absent -> new Topic("", new ArrayList<>())).next;
  }
}
