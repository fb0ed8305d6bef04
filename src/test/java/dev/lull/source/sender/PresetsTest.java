package dev.lull.source.sender;

import static dev.lull.source.TrialSource.accepted;
import static dev.lull.source.TrialSource.answer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.source.TrialSource;
import dev.lull.source.http.RequestCheck;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What must hold of every preset. */
class PresetsTest {

  private final long now = Instant.now().getEpochSecond();

  static List<Sample> samples() {
    return Sample.all();
  }

  static Stream<Sample> signingTheTime() {
    return samples().stream().filter(sample -> sample.traits().contains(Sample.Trait.SIGNS_TIME));
  }

  @Test
  void everyPresetHasASampleHereOrInSnsTest() {
    assertThat(Stream.concat(samples().stream().map(Sample::type), Stream.of("aws_sns")))
        .containsExactlyInAnyOrderElementsOf(Presets.names());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aGoodRequestGivesItsEventAndKeepsNoCredential(Sample sample) throws Exception {
    RequestCheck result = send(TrialSource.of(sample.keys()), sample, now);

    assertThat(accepted(result)).map(PresetsTest::describe).containsExactly(sample.event());
    assertThat(result.answer().status()).isEqualTo(sample.status());
    assertThat(result.toJson().toString()).doesNotContain(Sample.SECRET, "signature");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theKeysThatLullPresetPrintsDoTheSameAsTheType(Sample sample) throws Exception {
    TrialSource copy =
        TrialSource.of("type: http\n" + Presets.text(sample.type()) + sample.credential());

    assertThat(accepted(send(copy, sample, now)))
        .map(PresetsTest::describe)
        .containsExactly(sample.event());
  }

  @ParameterizedTest
  @MethodSource("samples")
  void anAlteredBodyOrAnotherTokenIsRefused(Sample sample) throws Exception {
    TrialSource source = TrialSource.of(sample.signs() ? sample.keys() : sample.keys() + "-2");
    String body = sample.bodyAt(now);
    String[] headers = sample.headers(body, now);
    // Mailgun signs no event, so its signature is tied to the first that it comes with.
    source.post(body, headers);

    assertThat(answer(source.post(body.replaceFirst("(?s)(.*)[1-7]", "$19"), headers)))
        .startsWith("401");
  }

  @ParameterizedTest
  @MethodSource("signingTheTime")
  void aStaleTimeIsRefused(Sample sample) throws Exception {
    long age = Map.of("sendgrid", 26 * 3600, "mailgun", 10 * 3600).getOrDefault(sample.type(), 400);

    assertThat(answer(send(TrialSource.of(sample.keys()), sample, now - age)))
        .startsWith("401")
        .endsWith("s are allowed");
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aResendThatIsSignedAfreshIsADuplicate(Sample sample) throws Exception {
    TrialSource source = TrialSource.of(sample.keys());

    UUID first = send(source, sample, now - 5).events().get(0).dedupeId();
    RequestCheck again = send(source, sample, now);

    assertThat(accepted(again)).hasSize(1);
    assertThat(again.events().get(0).dedupeId()).isEqualTo(first);
    assertThat(first == null).isEqualTo(sample.traits().contains(Sample.Trait.HAS_NO_ID));
  }

  @Test
  void mailgunsLastRetryIsTakenUnderItsFirstSignature() throws Exception {
    Sample sample = samples().stream().filter(it -> it.type().equals("mailgun")).toList().get(0);

    assertThat(accepted(send(TrialSource.of(sample.keys()), sample, now - 8 * 3600))).hasSize(1);
  }

  private static RequestCheck send(TrialSource source, Sample sample, long time) throws Exception {
    String body = sample.bodyAt(time);
    return source.post(body, sample.headers(body, time));
  }

  private static String describe(Event event) {
    return event.type() + " " + event.entityId() + " " + event.occurredAt();
  }
}
