package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.fetch.Next;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetainedTest {

  private final InMemoryFetch fetch = new InMemoryFetch(null);

  @Test
  void aReplayIsNewIfItIsUnlikeItsTopicsLastMessage() {
    assertThat(newOnAConnection(replay("closed"), live("open"))).containsExactly("closed");

    assertThat(newOnAConnection(replay("closed"))).as("it went back").containsExactly("closed");
    assertThat(newOnAConnection(replay("closed"), live("open"))).isEmpty();
    assertThat(newOnAConnection(replay("open"))).isEmpty();
    assertThat(newOnAConnection(live("c"), replay("c"))).isEmpty();
    assertThat(newOnAConnection(replay("d"), replay("d"))).containsExactly("d");
  }

  @Test
  void aReplayIsNeverForgotten() {
    newOnAConnection(replay("a"));
    fetch.advance(Duration.ofDays(400));
    newOnAConnection();

    assertThat(newOnAConnection(replay("a"))).isEmpty();
  }

  @Test
  void aTopicIsForgottenAfterThirtySilentDays() {
    newOnAConnection(live("a"));
    fetch.advance(Duration.ofDays(30));
    newOnAConnection();
    assertThat(fetch.snapshots()).hasSize(1);

    fetch.advance(Duration.ofDays(1));
    newOnAConnection();

    assertThat(fetch.snapshots()).isEmpty();
  }

  private List<String> newOnAConnection(MqttMessage... messages) {
    List<String> news = new ArrayList<>();
    fetch.restart(
        progress ->
            () -> {
              RetainedMessages retained = new RetainedMessages(progress);
              retained.prepare(List.of(messages));
              for (MqttMessage message : messages) {
                if (!message.isReplay()) {
                  retained.sawLive(message);
                } else if (retained.isNew(message)) {
                  news.add(new String(message.payload(), UTF_8));
                }
              }
              retained.save(false);
              return Next.LISTEN;
            });
    fetch.step();
    return news;
  }

  private static MqttMessage live(String payload) {
    return new MqttMessage("door", payload.getBytes(UTF_8), "", false, () -> {});
  }

  private static MqttMessage replay(String payload) {
    return new MqttMessage("door", payload.getBytes(UTF_8), "", true, () -> {});
  }
}
