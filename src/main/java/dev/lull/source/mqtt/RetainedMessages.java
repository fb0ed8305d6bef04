package dev.lull.source.mqtt;

import static java.util.Objects.requireNonNullElse;

import dev.lull.source.fetch.Progress;
import dev.lull.source.fetch.Sweep;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a retained message that the broker replays is news. A live message does not say
 * whether it was retained, so a topic's snapshot is of its last message of either kind. Both the
 * topic and the payload are stored only as digests.
 */
final class RetainedMessages {

  /** Snapshots of live messages expire, since topics that hold an id, say, never stop coming. */
  private static final int KEPT_DAYS = 30;

  private static final int MAX_UNWRITTEN = 20_000;

  private final Progress progress;
  private final Map<String, String> unwritten = new HashMap<>();

  /** The present batch's last live message of each topic, which is the only one worth a digest. */
  private final Map<String, MqttMessage> latest = new HashMap<>();

  private final Map<String, Json> known = new HashMap<>();
  private @Nullable Sweep sweep;
  private long sweptOn;

  RetainedMessages(Progress progress) {
    this.progress = progress;
  }

  /** Reads in one query what {@link #isNew} needs for these messages. */
  void prepare(List<MqttMessage> messages) {
    known.clear();
    known.putAll(
        progress.snapshots(
            messages.stream().filter(MqttMessage::isReplay).map(it -> key(it.topic())).toList()));
  }

  void sawLive(MqttMessage message) {
    latest.put(message.topic(), message);
  }

  /** Records a replay, and tells whether it differs from its topic's last message. */
  boolean isNew(MqttMessage replay) {
    digestLatest();
    String key = key(replay.topic());
    Json snapshot = Json.object("digest", digest(replay));
    Json stored = requireNonNullElse(known.put(key, snapshot), Json.NULL);
    if (!snapshot.equals(stored)) {
      progress.remember(key, null, snapshot);
    }
    String last =
        requireNonNullElse(unwritten.remove(replay.topic()), stored.at("digest").asText());
    return !last.equals(snapshot.at("digest").asText());
  }

  /**
   * Stages the live messages' digests for the next commit. In a flood they are postponed, since a
   * row for each would halve the rate, and only a lost session ever needs them.
   */
  void save(boolean inFlood) {
    digestLatest();
    if (inFlood && unwritten.size() < MAX_UNWRITTEN) {
      return;
    }
    long today = Duration.ofSeconds(progress.now().getEpochSecond()).toDays();
    unwritten.forEach(
        (topic, digest) ->
            progress.remember(key(topic), null, Json.object("digest", digest, "day", today)));
    unwritten.clear();
    if (sweptOn != today) {
      sweptOn = today;
      sweep =
          Sweep.forgetting(
              progress,
              "",
              last -> last.at("day").isNumber() && last.at("day").asLong() < today - KEPT_DAYS);
    }
    if (sweep != null && sweep.step()) {
      sweep = null;
    }
  }

  boolean isSaved() {
    return unwritten.isEmpty() && sweep == null;
  }

  private void digestLatest() {
    latest.forEach((topic, message) -> unwritten.put(topic, digest(message)));
    latest.clear();
  }

  private static String key(String topic) {
    return Text.fingerprint(topic).toString();
  }

  private static String digest(MqttMessage message) {
    return Text.fingerprint(Base64.getEncoder().encodeToString(message.payload())).toString();
  }
}
