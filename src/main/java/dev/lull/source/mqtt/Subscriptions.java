package dev.lull.source.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3SubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Progress;
import dev.lull.support.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/**
 * Brings the broker's session in line with {@code topics}. It subscribes only to what the session
 * lacks, since each subscription replays the retained messages.
 *
 * <p>The cursor has three lists of filters. The broker has confirmed those in {@code subscribed},
 * and has not answered for those in {@code asked}. A session that was lost had those in {@code
 * interrupted}: on their topics a replay may be a missed change, and on others it is a baseline.
 */
final class Subscriptions {

  private static final Duration ANSWER_WITHIN = Duration.ofSeconds(30);

  private final Progress progress;
  private final List<String> wanted;
  private final List<MqttTopicFilter> interrupted;
  private final Map<String, CompletableFuture<Boolean>> requests = new LinkedHashMap<>();
  private final List<CompletableFuture<?>> unanswered = new ArrayList<>();
  private Instant deadline;

  Subscriptions(Progress progress, List<String> wanted, MqttConnection connection) {
    this.progress = progress;
    this.wanted = wanted;
    this.deadline = progress.now().plus(ANSWER_WITHIN);
    if (!connection.resumed() && !stored("subscribed").isEmpty()) {
      noteLostSession();
    }
    this.interrupted = stored("interrupted").stream().map(MqttTopicFilter::of).toList();
    List<String> present = stored("subscribed");
    List<String> unwanted =
        both(present, stored("asked")).stream().filter(filter -> !wanted.contains(filter)).toList();
    List<String> missing = wanted.stream().filter(filter -> !present.contains(filter)).toList();
    // The requests are stored before they are sent, since the broker may act on a request whose
    // answer Lull never sees.
    store(
        present.stream().filter(wanted::contains).toList(),
        both(missing, unwanted),
        stored("interrupted"));
    progress.commit();
    missing.forEach(filter -> requests.put(filter, connection.protocol.subscribe(filter)));
    unanswered.addAll(requests.values());
    unwanted.forEach(filter -> unanswered.add(connection.protocol.unsubscribe(filter)));
  }

  /**
   * Whether the broker has answered every request. This must not block, since the answers may come
   * behind more messages than the inbox holds.
   */
  boolean areConfirmed(boolean messagesCame) {
    if (unanswered.isEmpty()) {
      return true;
    }
    if (unanswered.stream().allMatch(CompletableFuture::isDone)) {
      requests.forEach(this::check);
      store(wanted, List.of(), stored("interrupted").stream().filter(wanted::contains).toList());
      unanswered.clear();
    } else if (messagesCame) {
      deadline = progress.now().plus(ANSWER_WITHIN);
    } else if (progress.now().isAfter(deadline)) {
      throw new FetchException("the broker does not answer a subscription", "see the broker's log");
    }
    return unanswered.isEmpty();
  }

  boolean wasInterrupted(String topic) {
    return interrupted.stream().anyMatch(filter -> filter.matches(MqttTopic.of(topic)));
  }

  private void noteLostSession() {
    store(List.of(), List.of(), both(stored("subscribed"), stored("interrupted")));
    progress.warn(
        "session",
        "the broker had lost Lull's session at %s, so what was published while Lull was away is lost, but for retained messages"
            .formatted(progress.now().truncatedTo(ChronoUnit.SECONDS)),
        "have the broker keep sessions for longer than Lull is away, and across its restarts; in Mosquitto, set \"persistence true\"");
  }

  private void check(String filter, CompletableFuture<Boolean> answer) {
    try {
      if (answer.join()) {
        progress.withdrawWarning(filter);
      } else {
        progress.warn(
            filter,
            "the broker grants only QoS 0 for " + filter + ", so it keeps nothing for Lull",
            "let the broker use QoS 1; in Mosquitto, that is max_qos");
      }
    } catch (CompletionException e) {
      boolean refused =
          e.getCause() instanceof Mqtt5SubAckException
              || e.getCause() instanceof Mqtt3SubAckException;
      throw new FetchException(
          "cannot subscribe to %s: %s"
              .formatted(filter, refused ? "the broker refuses" : FetchException.reason(e)),
          "check that this user may read those topics");
    }
  }

  private List<String> stored(String name) {
    return progress.cursor().at(name).elements().map(Json::asText).toList();
  }

  private void store(List<String> subscribed, List<String> asked, List<String> lost) {
    progress.moveCursor(Json.object("subscribed", subscribed, "asked", asked, "interrupted", lost));
  }

  private static List<String> both(List<String> some, List<String> others) {
    return Stream.concat(some.stream(), others.stream()).distinct().toList();
  }
}
