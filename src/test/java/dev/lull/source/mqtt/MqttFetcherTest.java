package dev.lull.source.mqtt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.fetch.TlsRelay;
import dev.lull.testing.Certificates;
import dev.lull.testing.Client;
import dev.lull.testing.Ports;
import dev.lull.testing.Wait;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class MqttFetcherTest {

  private static List<TestBroker> brokers;

  /** The test's client id, and the first level of its topics. */
  private final String id = "t" + UUID.randomUUID().toString().substring(0, 8);

  private final InMemoryFetch fetch = new InMemoryFetch(null);

  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(autoCloseArguments = false)
  @FieldSource("brokers")
  @interface OnEachBroker {}

  @BeforeAll
  static void startBrokers(@TempDir Path folder) {
    brokers = TestBroker.startAll(folder);
  }

  @AfterAll
  static void stopBrokers() {
    brokers.forEach(TestBroker::close);
  }

  @AfterEach
  void disconnect() {
    fetch.close();
  }

  @OnEachBroker
  void aPayloadIsJsonOrTextOrBase64(TestBroker broker) {
    subscribe(broker, "topics: [ID/#, ID/a]");

    broker.publish(id + "/a", "{\"n\": 1.50}");
    broker.publish(id + "/a", "21 °C");
    broker.publish(id + "/a", "");
    broker.publish(id + "/a", new byte[] {-1, -40}, false);

    List<Event> events = fetch.await(4);
    assertThat(events)
        .extracting(event -> event.data() + " " + event.meta())
        .containsExactly(
            "{\"n\":1.50} {}", "\"21 °C\" {}", "\"\" {}", "\"/9g=\" {\"encoding\":\"base64\"}");
    assertThat(events.get(0).type()).isEqualTo("mqtt.message");
    assertThat(events.get(0).entityId()).isEqualTo(id + "/a");
  }

  @OnEachBroker
  void theSessionKeepsWhatComesWhileLullIsAwayAndRepeatsNothing(TestBroker broker) {
    fetch.restart(fetcher("{url: '%s', topics: %s/a}".formatted(broker.url(), id)));
    fetch.poll();
    broker.publish(id + "/a", "before");
    fetch.await(1);
    fetch.restart();

    List<String> sent = IntStream.range(0, 50).mapToObj(String::valueOf).toList();
    sent.forEach(number -> broker.publish(id + "/a", number));

    assertThat(payloads(50)).isEqualTo(sent);
    assertThat(fetch.warnings()).isEmpty();
  }

  @OnEachBroker
  void aMessageWhoseCommitFailedComesAgain(TestBroker broker) {
    subscribe(broker, "topics: ID/a");
    fetch.failNextCommit(false);
    broker.publish(id + "/a", "precious");
    assertThatThrownBy(() -> fetch.stepUntil(() -> false))
        .isInstanceOf(InMemoryFetch.CommitFailed.class);

    assertThat(payloads(1)).containsExactly("precious");
  }

  @OnEachBroker
  void aReconnectReplaysNoRetainedMessage(TestBroker broker) {
    subscribe(broker, "topics: ID/+");
    broker.retain(id + "/door", "open");
    assertThat(payloadsSoFar(broker)).containsExactly("open");

    fetch.restart();

    assertThat(payloadsSoFar(broker)).isEmpty();
  }

  @ParameterizedTest(autoCloseArguments = false, allowZeroInvocations = true)
  @MethodSource("brokersThatMarkReplays")
  void retainedMessagesAreNewsOnlyIfTheyChangedWhileTheSessionWasLost(TestBroker broker) {
    List.of("same", "seen", "missed").forEach(topic -> broker.retain(id + "/" + topic, "old"));
    subscribe(broker, "topics: ID/+");
    broker.retain(id + "/seen", "live");
    assertThat(payloadsSoFar(broker)).containsExactly("live");

    fetch.restart();
    broker.dropSession(id);
    broker.retain(id + "/missed", "changed");

    assertThat(payloadsSoFar(broker)).containsExactly("changed");
    assertThat(fetch.warnings().get("session")).contains("had lost Lull's session");
    assertThat(fetch.snapshots().toString()).doesNotContain(id, "changed");
  }

  @OnEachBroker
  void aChangeOfTopicsReachesTheSession(TestBroker broker) {

    subscribe(broker, "topics: [ID/old, ID/end]");
    subscribe(broker, "topics: [ID/new, ID/end]");

    broker.publish(id + "/old", "unwanted");
    broker.publish(id + "/new", "wanted");

    assertThat(payloadsSoFar(broker)).containsExactly("wanted");
  }

  @Test
  void aSubscriptionWhoseAnswerWasNeverStoredIsStillEnded() {
    TestBroker broker = brokers.get(0);
    MqttFetcher first = fetcher(broker, "topics: ID/old");
    fetch.restart(
        progress -> {
          try (Fetcher.Session session = first.open(progress)) {
            while (!session.step().caughtUp()) {
              // The answer is noted by the last step, and the failure discards it.
            }
          }
          throw new IllegalStateException("killed");
        });
    assertThatThrownBy(fetch::step).hasMessage("killed");

    subscribe(broker, "topics: ID/end");
    broker.publish(id + "/old", "unwanted");

    assertThat(payloadsSoFar(broker)).isEmpty();
  }

  @OnEachBroker
  void aRefusedLoginSaysWhatToCheck(TestBroker broker) {
    FetchException failure =
        catchThrowableOfType(
            FetchException.class,
            () -> subscribe(broker, "topics: a, username: stranger, password: not-a-password"));

    assertThat(failure).hasMessageContaining("refused the connection");
    assertThat(failure.advice()).contains("username, password");
    assertThat(failure.minimumPause()).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void mapSeesTheTopicAndAMessageThatItCannotReadBlocksNothing() {
    TestBroker broker = brokers.get(0);
    subscribe(broker, "topics: ID/+, map: {event_type: body.kind, data: topic, event_id: body.n}");

    broker.publish(id + "/a", "{}");
    broker.publish(id + "/b", "{\"kind\": \"reading\", \"n\": 7}");

    Event second = fetch.await(2).get(1);
    assertThat(fetch.committed().get(0).rejection()).contains("event_type");
    assertThat(List.of(second.type(), second.id(), second.data().asText()))
        .containsExactly("reading", "7", id + "/b");
  }

  @Test
  void notANumberIsNullAndOtherBrokenJsonIsRejected() {
    TestBroker broker = brokers.get(0);
    subscribe(broker, "topics: ID/a");

    Stream.of("{'t':36,'h':NaN,'r':[-Infinity,1e999,'NaN']}", "NaN", "[INFO] up", "{'t':36,")
        .forEach(payload -> broker.publish(id + "/a", Client.json(payload)));
    broker.publish(id + "/a", Client.json("{'t':36,'unit':'°C'}").getBytes(ISO_8859_1), false);
    fetch.await(5);

    assertThat(fetch.committed())
        .extracting(it -> it.rejection() == null ? it.event().data().toString() : "rejected")
        .containsExactly(
            Client.json("{'t':36,'h':null,'r':[null,1e999,'NaN']}"),
            "null",
            "\"[INFO] up\"",
            "rejected",
            "rejected");
  }

  @Test
  void aMessageWhosePropertiesCannotBeDecodedStopsNothing() throws IOException {
    TestBroker broker = brokers.get(0);
    assumeTrue(broker.toString().equals("Mosquitto"), "only Mosquitto speaks MQTT 5");
    subscribe(broker, "topics: ID/a");

    broker.publishWithEmptyResponseTopic(id + "/a", "odd");
    broker.publish(id + "/a", "next");
    assertThatThrownBy(() -> fetch.stepUntil(() -> false)).isInstanceOf(FetchException.class);

    assertThat(payloads(2)).containsExactly("odd", "next");
  }

  @Test
  void aBacklogLargerThanTheInboxComesWhole() {
    TestBroker broker = brokers.get(0);
    subscribe(broker, "topics: ID/a");
    fetch.restart();
    IntStream.range(0, 700).forEach(n -> broker.publish(id + "/a", n + "x".repeat(7000)));

    // The answer to the new subscription is behind all of them.
    fetch.restart(fetcher(broker, "topics: [ID/a, ID/end]"));

    assertThat(payloadsSoFar(broker)).hasSize(700).doesNotHaveDuplicates();
  }

  @Test
  void aLostConnectionIsAFailureAndLeavesNoThread() {
    TestBroker broker = brokers.get(0);
    subscribe(broker, "topics: ID/a");
    broker.dropSession(id);

    assertThatThrownBy(() -> fetch.stepUntil(() -> false))
        .hasMessageContaining("the connection was lost");
    Wait.until(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("mqtt " + id)));
  }

  @Test
  void overTlsTheBrokerMustHaveATrustedCertificateForItsName(@TempDir Path folder)
      throws Exception {
    Certificates certificates = new Certificates(folder);
    TestBroker broker = brokers.get(0);
    String trusting =
        "{url: 'mqtts://%s', topics: " + id + ", ca_file: " + certificates.file("ca.pem") + "}";
    try (TlsRelay right = new TlsRelay(certificates.issue("127.0.0.1"), broker.url());
        TlsRelay wrong = new TlsRelay(certificates.issue("other.test"), broker.url())) {
      fetch.restart(fetcher(trusting.replace("%s", right.address())));
      fetch.poll();
      broker.publish(id, "private");
      assertThat(payloads(1)).containsExactly("private");

      fetch.restart(fetcher(trusting.replace("%s", wrong.address())));
      assertThatThrownBy(fetch::step).hasMessageContaining("No subject alternative names");
      fetch.restart(fetcher("{url: 'mqtts://" + right.address() + "', topics: a}"));
      assertThatThrownBy(fetch::step).hasMessageContaining("certification path");
    }
  }

  @Test
  void aBrokerThatIsDownIsNamed() {
    fetch.restart(fetcher("{url: 'mqtt://me:hush@127.0.0.1:" + Ports.free() + "', topics: a}"));

    assertThatThrownBy(fetch::step)
        .hasMessageStartingWith("cannot connect to 127.0.0.1")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aUrlMayHoldALoginAndAContainersName() {
    Broker broker = Broker.read(InMemoryFetch.section("url: mqtts://me:p%40ss@home_broker/"));

    assertThat(List.of(broker.toString(), broker.username(), broker.password()))
        .containsExactly("home_broker:8883", "me", "p@ss");
  }

  @Test
  void mistakesInTheSettingsAreExplained() {
    assertThatThrownBy(() -> fetcher("{url: 'tcp://broker', topics: a}"))
        .hasMessageContaining("expected mqtt:// or mqtts://");
    assertThatThrownBy(() -> fetcher("{url: 'mqtt://broker', topics: 'a/#/b'}"))
        .hasMessageContaining("is not a topic filter");
    assertThatThrownBy(() -> fetcher("{url: 'mqtt://broker', topics: a, password: some-password}"))
        .hasMessageContaining("needs a username");
  }

  /** Moquette leaves the retain flag off a replay, against the standard. */
  static Stream<TestBroker> brokersThatMarkReplays() {
    return brokers.stream().filter(broker -> broker.toString().equals("Mosquitto"));
  }

  private void subscribe(TestBroker broker, String settings) {
    fetch.restart(fetcher(broker, settings));
    assertThat(fetch.poll()).isEmpty();
  }

  private List<String> payloads(int count) {
    return fetch.await(count).stream().map(event -> event.data().asText()).toList();
  }

  /** All that comes before a last message, which shows that nothing else is on its way. */
  private List<String> payloadsSoFar(TestBroker broker) {
    List<String> all = new ArrayList<>();
    if (!fetch.isOpen()) {
      fetch.poll().forEach(event -> all.add(event.data().asText()));
    }
    broker.publish(id + "/end", "end");
    while (!all.remove("end")) {
      all.addAll(payloads(1));
    }
    return all;
  }

  private MqttFetcher fetcher(TestBroker broker, String settings) {
    return fetcher(
        "{url: '%s', client_id: %s, %s}".formatted(broker.url(), id, settings.replace("ID", id)));
  }

  private static MqttFetcher fetcher(String yaml) {
    return new MqttFetcher(InMemoryFetch.section(yaml));
  }
}
