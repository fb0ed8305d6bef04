package dev.lull.source.kafka;

import static dev.lull.testing.TestKafka.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.poll.FakeApi;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.testing.Broker;
import dev.lull.testing.Client;
import dev.lull.testing.TestKafka;
import dev.lull.testing.Wait;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class KafkaSourceTest {

  private static final String OAUTH_PACKAGE = "org.apache.kafka.common.security.oauthbearer";

  private final TestKafka kafka = TestKafka.shared();

  @Test
  void eachRecordIsTakenOnceThroughFailedCommits() {
    String topic = kafka.newTopic(2);
    try (InMemoryFetch fetch = fetch(topic, "")) {
      send(topic, 0, "a");
      send(topic, 1, "b");
      assertThat(types(fetch.await(2))).containsExactlyInAnyOrder("a", "b");

      for (boolean afterStoring : List.of(false, true)) {
        send(topic, 0, "during");
        fetch.failNextCommit(afterStoring);
        assertThatThrownBy(() -> fetch.stepUntil(() -> false))
            .isInstanceOf(InMemoryFetch.CommitFailed.class);
        send(topic, 0, "after");
        assertThat(types(fetch.await(2))).containsExactly("during", "after");
      }
    }
  }

  @Test
  void abortedRecordsAreLeftOutAndTheGroupShowsNoLag() {
    String topic = kafka.newTopic(1);
    try (var producer = kafka.producer(Map.of("transactional.id", topic));
        InMemoryFetch fetch = fetch(topic, "group: " + topic)) {
      producer.initTransactions();
      producer.beginTransaction();
      await(producer.send(new ProducerRecord<>(topic, event("aborted").getBytes(UTF_8))));
      producer.abortTransaction();
      producer.beginTransaction();
      await(producer.send(new ProducerRecord<>(topic, event("committed").getBytes(UTF_8))));
      producer.commitTransaction();

      assertThat(types(fetch.await(1))).containsExactly("committed");
      Wait.until(
          () -> {
            fetch.step();
            var offsets = kafka.admin().listConsumerGroupOffsets(topic);
            assertThat(await(offsets.partitionsToOffsetAndMetadata()).values())
                .extracting(offset -> offset.offset())
                .containsExactly(4L);
          });
    }
  }

  @Test
  void latestSkipsOnlyWhatWasThereAtTheFirstLook() {
    String topic = kafka.newTopic(1);
    send(topic, 0, "old");
    try (InMemoryFetch fetch = fetch(topic, "start: latest")) {
      fetch.step();
      fetch.restart();
      send(topic, 0, "new");
      assertThat(types(fetch.await(1))).containsExactly("new");

      await(kafka.admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all());
      send(topic, 1, "in a new partition");
      assertThat(types(fetch.await(1))).containsExactly("in a new partition");
    }
  }

  @Test
  void aGapLeftByRetentionIsReported() {
    String topic = kafka.newTopic(1);
    send(topic, 0, "read");
    try (InMemoryFetch fetch = fetch(topic, "")) {
      fetch.await(1);
      fetch.restart();
      List.of("lost", "lost", "kept").forEach(type -> send(topic, 0, type));
      var upTo = Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3));
      await(kafka.admin().deleteRecords(upTo).all());

      assertThat(types(fetch.await(1))).containsExactly("kept");
      assertThat(fetch.warnings().values()).singleElement().asString().contains("offsets 1 to 2");
    }
  }

  @Test
  void aTopicThatWasMadeAnewIsReadFromItsStart() {
    String topic = kafka.newTopic(1);
    send(topic, 0, "former");
    try (InMemoryFetch fetch = fetch(topic, "")) {
      fetch.await(1);
      fetch.restart();
      await(kafka.admin().deleteTopics(List.of(topic)).all());
      Wait.until(
          () -> {
            fetch.restart();
            assertThatThrownBy(fetch::step)
                .isInstanceOf(FetchException.class)
                .hasMessageContaining("there is no topic " + topic);
          });
      kafka.create(topic, 1, Map.of());
      try (TestKafka fresh = new TestKafka(kafka.brokers())) {
        fresh.send(topic, 0, event("first"), event("second"));
      }

      assertThat(types(fetch.await(2))).containsExactly("first", "second");
      assertThat(fetch.warnings().values()).singleElement().asString().contains("made anew");
    }
  }

  @Test
  void onlyABacklogWaitsForMemory() throws Exception {
    String topic = kafka.newTopic(1);
    send(topic, 0, "backlog");
    try (InMemoryFetch fetch = fetch(topic, "")) {
      MemoryReservation most = fetch.budget.reserve("neighbour", 44 << 20);
      MemoryReservation rest = fetch.budget.reserve("another", 16 << 20);
      var reading = CompletableFuture.supplyAsync(() -> fetch.await(1));

      // A reservation that would fit is refused only while another waits.
      Wait.until(
          () -> {
            try (MemoryReservation trial = fetch.budget.reserve("trial", 2 << 20)) {
              assertThat(trial.isGranted()).isFalse();
            }
          });
      assertThat(reading).isNotDone();
      rest.close();
      assertThat(types(reading.get())).containsExactly("backlog");

      assertThat(most.isGranted() && fetch.budget.reserve("another", 16 << 20).isGranted())
          .isTrue();
      send(topic, 0, "live");
      assertThat(types(fetch.await(1))).containsExactly("live");
    }
  }

  @Test
  void tlsAndALoginArePassedThrough() {
    String topic = kafka.newTopic(1);
    send(topic, 0, "secret");
    try (InMemoryFetch wrong = fetch("topics: " + topic + "\n" + TestKafka.secured("guess"));
        InMemoryFetch right =
            fetch("topics: " + topic + "\n" + TestKafka.secured(Broker.PASSWORD))) {
      assertThatThrownBy(wrong::step)
          .hasMessageContaining("refused the login")
          .hasMessageNotContaining("guess");
      assertThat(types(right.await(1))).containsExactly("secret");
    }
  }

  @Test
  void anOAuthLoginNeedsOnlyItsProperties() {
    String topic = kafka.newTopic(1);
    send(topic, 0, "secret");
    long now = Instant.now().getEpochSecond();
    String token =
        Stream.of(Json.object("alg", "RS256"), Json.object("sub", "lull", "exp", now + 3600), "x")
            .map(part -> part.toString().getBytes(UTF_8))
            .map(Base64.getUrlEncoder().withoutPadding()::encodeToString)
            .collect(joining("."));
    String login =
        """
        sasl.mechanism: OAUTHBEARER
        sasl.login.callback.handler.class: %1$s.OAuthBearerLoginCallbackHandler
        sasl.jaas.config: %1$s.OAuthBearerLoginModule required clientId="a" clientSecret="b";
        sasl.oauthbearer.token.endpoint.url: %2$s
        """;
    try (FakeApi issuer = new FakeApi();
        InMemoryFetch fetch =
            fetch(
                TestKafka.overTls(login.formatted(OAUTH_PACKAGE, issuer.url("/token")))
                    + "topics: "
                    + topic)) {
      issuer.serve("/token", "{'access_token':'" + token + "'}");

      assertThat(types(fetch.await(1))).containsExactly("secret");
    }
  }

  private InMemoryFetch fetch(String topic, String more) {
    return fetch(
        "brokers: %s\ntopics: %s\nproperties: {fetch.max.wait.ms: 20}\n%s"
            .formatted(kafka.brokers(), topic, more));
  }

  private static InMemoryFetch fetch(String yaml) {
    return new InMemoryFetch(
        KafkaSource.read("s", new ConfigFile("test", yaml, Map.of()).root().section()));
  }

  private void send(String topic, int partition, String type) {
    kafka.send(topic, partition, event(type));
  }

  private static String event(String type) {
    return Client.json("{'event_type':'%s'}", type);
  }

  private static List<String> types(List<Event> events) {
    return events.stream().map(Event::type).toList();
  }
}
