package dev.lull.source.sender;

import static dev.lull.source.TrialSource.answer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sendgrid.helpers.eventwebhook.EventWebhook;
import com.twilio.security.RequestValidator;
import dev.lull.source.TrialSource;
import java.io.ByteArrayInputStream;
import java.net.URLEncoder;
import java.security.Security;
import java.time.Instant;
import java.util.Map;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.messagemanager.sns.SnsMessageManager;
import software.amazon.awssdk.regions.Region;

/**
 * Lull and a sender's own library agree on a signature, both when it is good and when it is not.
 */
class MakersLibrariesTest {

  @ParameterizedTest
  @ValueSource(strings = {"é +", "another"})
  void twilio(String text) {
    String url = "https://example.com/in/status?a=b%20c";
    String signature = Sample.base64(Sample.mac("HmacSHA1", url + "Bodyé +To1a2"));
    String form = "a=2&To=1&Body=" + URLEncoder.encode(text, UTF_8);

    boolean theirs =
        new RequestValidator(Sample.SECRET)
            .validate(url, Map.of("a", "2", "To", "1", "Body", text), signature);
    String ours =
        answer(
            TrialSource.of("type: twilio\nsecret: demo-secret\npublic_url: https://example.com/in")
                .send(
                    "POST /status?a=b%20c", form, Sample.FORM, "X-Twilio-Signature: " + signature));

    assertThat(theirs).isEqualTo(ours.startsWith("200")).isEqualTo(!text.equals("another"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", ""})
  void sendGrid(String ending) throws Exception {
    String key = Sample.base64(Sample.EC_KEYS.getPublic().getEncoded());
    String time = "" + Instant.now().getEpochSecond();
    String events = "[{\"event\":\"delivered\"}]";
    String signature = Sample.sign("SHA256withECDSA", Sample.EC_KEYS, time + events + "\r\n");

    Security.addProvider(new BouncyCastleProvider());
    boolean theirs;
    try {
      EventWebhook library = new EventWebhook();
      theirs =
          library.VerifySignature(
              library.ConvertPublicKeyToECDSA(key), events + ending, signature, time);
    } finally {
      Security.removeProvider(BouncyCastleProvider.PROVIDER_NAME);
    }
    String ours =
        answer(
            TrialSource.of("type: sendgrid\npublic_key: " + key)
                .post(
                    events + ending,
                    "X-Twilio-Email-Event-Webhook-Timestamp: " + time,
                    "X-Twilio-Email-Event-Webhook-Signature: " + signature));

    assertThat(theirs).isEqualTo(ours.startsWith("202")).isEqualTo(!ending.isEmpty());
  }

  /** {@link SnsTest} shows that Lull takes these same messages. */
  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void sns(String version) throws Exception {
    String notification =
        SnsTest.signed("Notification", Map.of("SignatureVersion", version, "Subject", "é"));
    String subscription =
        SnsTest.signed(
            "SubscriptionConfirmation",
            Map.of(
                "SignatureVersion",
                version,
                "SubscribeURL",
                "https://sns.us-east-1.amazonaws.com/?Action=ConfirmSubscription",
                "Token",
                "x"));

    try (SnsMessageManager library =
        SnsMessageManager.builder()
            .region(Region.US_EAST_1)
            .httpClient(new CertificateServer())
            .build()) {
      assertThat(library.parseMessage(notification).messageId()).isEqualTo("m1");
      assertThat(library.parseMessage(subscription).messageId()).isEqualTo("m1");
      assertThatThrownBy(() -> library.parseMessage(notification.replace("m1", "m2")))
          .hasMessageContaining("signature");
    }
  }

  /** Answers every request with the test's certificate, and connects to nothing. */
  private static final class CertificateServer implements SdkHttpClient, ExecutableHttpRequest {
    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
      return this;
    }

    @Override
    public HttpExecuteResponse call() {
      return HttpExecuteResponse.builder()
          .response(SdkHttpResponse.builder().statusCode(200).build())
          .responseBody(
              AbortableInputStream.create(
                  new ByteArrayInputStream(SnsTest.certificate(Instant.now().plusSeconds(3600)))))
          .build();
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
  }
}
