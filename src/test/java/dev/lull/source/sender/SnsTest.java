package dev.lull.source.sender;

import static dev.lull.source.TrialSource.accepted;
import static dev.lull.source.TrialSource.answer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Event;
import dev.lull.source.TrialSource;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Amazon SNS, with a stub in place of the network. */
class SnsTest {

  private static final String TOPIC = "arn:aws:sns:us-east-1:1:t";
  private static final String HOST = "https://sns.us-east-1.amazonaws.com/";
  private static final String CERTIFICATE = HOST + "SimpleNotificationService-1.pem";
  private static final KeyPair KEYS = Sample.keys("RSA");

  private final List<String> fetched = new ArrayList<>();
  private Instant certificateEnds = Instant.now().plus(Duration.ofDays(1));
  private final SnsProof proof =
      new SnsProof(
          List.of(TOPIC),
          url -> {
            fetched.add(url.toString());
            return Optional.of(certificate(certificateEnds));
          });
  private final TrialSource source = withStub();

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void aNotificationIsAnEventOfItsMessageAndTheCertificateIsFetchedOnce(String version)
      throws Exception {
    String body = signed("Notification", Map.of("SignatureVersion", version, "Subject", "é"));

    RequestCheck first = post(body);
    Event event = accepted(first).get(0);

    assertThat(event.type() + " " + event.entityId() + " " + event.data())
        .isEqualTo("aws_sns.notification null {\"a\":1}");
    assertThat(post(body).events().get(0).dedupeId())
        .isNotNull()
        .isEqualTo(first.events().get(0).dedupeId());
    assertThat(fetched).containsExactly(CERTIFICATE);
  }

  @Test
  void anAlteredStaleOrForeignMessageIsRefused() throws Exception {
    String stale = Instant.now().minus(Duration.ofHours(2)).toString();

    assertThat(answer(post(signed("Notification", Map.of("Timestamp", stale)))))
        .endsWith("s are allowed");
    assertThat(
            answer(post(signed("Notification", Map.of("TopicArn", "arn:aws:sns:us-east-1:2:t")))))
        .contains("topic_arn");
    assertThat(fetched).isEmpty();
    assertThat(answer(post(signed("Notification", Map.of()).replace("m1", "m2"))))
        .isEqualTo("401 Signature does not match the message");
  }

  @Test
  void anExpiredCertificateIsRefused() throws Exception {
    certificateEnds = Instant.now().minusSeconds(60);

    assertThat(answer(post(signed("Notification", Map.of())))).contains("no valid certificate");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://sns.us-east-1.amazonaws.com/a.pem",
        "https://sns.eu-west-1.amazonaws.com/a.pem",
        "https://sns.s3-us-west-2.amazonaws.com/a.pem",
        "https://sns.us-east-1.amazonaws.com.example.com/a.pem",
        "https://sns.us-east-1.amazonaws.com@example.com/a.pem",
        "https://sns.us-east-1.amazonaws.com:8443/a.pem",
        "https://sns.us-east-1.amazonaws.com/?Action=ConfirmSubscription&a.pem"
      })
  void nothingIsFetchedButACertificateFromTheTopicsHost(String url) throws Exception {
    assertThat(answer(post(signed("Notification", Map.of("SigningCertURL", url)))))
        .startsWith("401 SigningCertURL");
    assertThat(fetched).isEmpty();
  }

  @Test
  void onlyASubscriptionIsConfirmedAndOnlyAtTheTopicsHost() throws Exception {
    Map<String, String> link =
        Map.of("SubscribeURL", HOST + "?Action=ConfirmSubscription", "Token", "x");
    String subscription = signed("SubscriptionConfirmation", link);

    assertThat(answer(post(subscription))).isEqualTo("200");
    proof.confirm(JsonReader.parse(signed("UnsubscribeConfirmation", link)));
    assertThatThrownBy(
            () ->
                proof.confirm(
                    JsonReader.parse(subscription.replace(HOST + "?", "https://example.com/?"))))
        .hasMessageContaining("SubscribeURL does not start with");
    assertThat(fetched).containsExactly(CERTIFICATE);
    proof.confirm(JsonReader.parse(subscription));
    assertThat(fetched).containsExactly(CERTIFICATE, link.get("SubscribeURL"));
  }

  private RequestCheck post(String body) {
    return source.post(body, "Content-Type: text/plain; charset=UTF-8");
  }

  private TrialSource withStub() {
    Intake read = TrialSource.of("type: aws_sns\ntopic_arn: " + TOPIC).intake();
    return TrialSource.of(
        new Intake(
            read.rules(),
            read.dropAndRedact(),
            read.methods(),
            proof,
            read.handshakes(),
            read.decoder(),
            read.answers(),
            false));
  }

  static String signed(String type, Map<String, String> changes) throws GeneralSecurityException {
    Map<String, String> fields =
        new TreeMap<>(
            Map.of(
                "Type",
                type,
                "Message",
                "{\"a\":\n1}",
                "MessageId",
                "m1",
                "TopicArn",
                TOPIC,
                "Timestamp",
                Instant.now().truncatedTo(ChronoUnit.SECONDS).plusMillis(1).toString(),
                "SignatureVersion",
                "2",
                "SigningCertURL",
                CERTIFICATE));
    fields.putAll(changes);
    String text =
        fields.entrySet().stream()
            .filter(field -> !field.getKey().startsWith("Sign"))
            .map(field -> field.getKey() + "\n" + field.getValue() + "\n")
            .collect(joining());
    fields.put(
        "Signature",
        Sample.sign(
            fields.get("SignatureVersion").equals("1") ? "SHA1withRSA" : "SHA256withRSA",
            KEYS,
            text));
    return Json.of(fields).toString();
  }

  static byte[] certificate(Instant certificateEnds) {
    try {
      X500Name name = new X500Name("CN=sns.amazonaws.com");
      byte[] encoded =
          new JcaX509v3CertificateBuilder(
                  name,
                  BigInteger.ONE,
                  Date.from(Instant.EPOCH),
                  Date.from(certificateEnds),
                  name,
                  KEYS.getPublic())
              .build(new JcaContentSignerBuilder("SHA256withRSA").build(KEYS.getPrivate()))
              .getEncoded();
      return ("-----BEGIN CERTIFICATE-----\n"
              + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(encoded)
              + "\n-----END CERTIFICATE-----\n")
          .getBytes(UTF_8);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
