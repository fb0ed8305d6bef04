package dev.lull.source.sender;

import static dev.lull.source.TrialSource.answer;
import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.source.TrialSource;
import dev.lull.source.http.RequestCheck;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signatures that a sender published, or that its own library made or accepted. */
class VectorsTest {

  private static final String TWILIO =
      "type: twilio\nsecret: demo-secret\npublic_url: https://example.com/in";

  /** The vectors are older than any sender's tolerance. */
  private static final String LONG_AGO = "\nhmac: {tolerance: 36500d}";

  @Test
  void notionsSignWebhookPayload() {
    assertAdmitted(
        "type: notion\nsecret: demo-secret",
        "{'id':'e1','type':'page.created','entity':{'id':'p1','type':'page'},'t':'é'}",
        "X-Notion-Signature: sha256=97fe70d7bcb04388cdbbe83114bba2ece3a62d51d6bec2a145b0d448faab1d2a");
  }

  @Test
  void linearsWebhookClient() {
    assertAdmitted(
        "type: linear\nsecret: demo-secret" + LONG_AGO,
        "{'action':'update','type':'Issue','data':{'id':'i1'},'webhookTimestamp':1767225600000}",
        "Linear-Signature: 2f0a9fd41c800c728b60de1b2f93341f16f73ba76bb4dc6e0bc80779d87ba69a");
  }

  @Test
  void metasGenerateXHub256Sig() {
    assertAdmitted(
        "type: meta\nsecret: demo-secret",
        "{'object':'page','entry':[{'id':'1','messaging':[{'sender':{'id':'2'},'message':{'mid':'m','text':'\\u00e4'}}]}]}",
        "X-Hub-Signature-256: sha256=c1f8ef1d9d7076367b8237a372838b2e74ccb56043d31773b6712a1e5208515b");
  }

  @Test
  void hubSpotsGetSignatureWithTheUrlsEscapesUndone() {
    RequestCheck result =
        TrialSource.of(
                "type: hubspot\nsecret: demo-secret\npublic_url: https://example.com/in" + LONG_AGO)
            .send(
                "POST ?a=b%3Ac",
                json(
                    "[{'eventId':1,'portalId':2,'subscriptionType':'contact.creation','objectId':3}]"),
                "X-HubSpot-Request-Timestamp: 1767225600000",
                "X-HubSpot-Signature-v3: B8uLhag3GAmCj8UqAd+fvLCTkrU1ODTfo/cH6ISmOoA=");

    assertThat(answer(result)).startsWith("202");
  }

  @Test
  void atlassiansVector() {
    RequestCheck result =
        TrialSource.of("type: jira\nsecret: It's a Secret to Everybody")
            .post(
                "Hello World!",
                "X-Hub-Signature: sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9");

    assertThat(result.refusedAt()).isEqualTo("map");
  }

  @Test
  void giteaSignsTheJsonWithinAForm() {
    String push = json("{'ref':'refs/heads/main','repository':{'id':42}}");

    assertAdmitted(
        "type: gitea\nsecret: demo-secret",
        "payload=" + URLEncoder.encode(push, UTF_8),
        Sample.FORM,
        "X-Gitea-Event: push",
        "X-Gitea-Signature: 98027f83f3b6a5ac79bd8d3955dcbdff8cfd1c314c0ee9a70b1ee69919b8d39a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"https://example.com/in", "https://example.com:443/in/"})
  void twilioSignsItsUrlWithOrWithoutThePort(String publicUrl) {
    RequestCheck result =
        TrialSource.of(TWILIO.replace("https://example.com/in", publicUrl))
            .post(
                "MessageSid=SM1&From=%2B15550100&Body=Hi+there",
                Sample.FORM, "X-Twilio-Signature: Az6CkxPuKbx2HDT3uiuIgpw4wpg=");

    assertThat(answer(result)).isEqualTo("200 <Response/>");
    assertThat(result.answer().contentType()).isEqualTo("text/xml");
  }

  @Test
  void twilioSignsJsonThroughItsHashInTheUrl() {
    TrialSource twilio = TrialSource.of(TWILIO);
    String start =
        "POST ?bodySHA256=44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    String signature = "X-Twilio-Signature: 1BxYIyLGCPC1iEaO/wU06FKx/nU=";

    assertThat(answer(twilio.send(start, "{}", signature))).startsWith("200");
    assertThat(answer(twilio.send(start, json("{'a':1}"), signature)))
        .startsWith("401")
        .contains("public_url");
  }

  @Test
  void aSignatureOfTwiliosUrlAloneVouchesForNoBody() {
    TrialSource twilio = TrialSource.of(TWILIO);
    String signature =
        "X-Twilio-Signature: "
            + Sample.base64(Sample.mac("HmacSHA1", "https://example.com/in?CallSid=CA1"));

    assertThat(answer(twilio.send("GET ?CallSid=CA1", "", signature))).startsWith("200");
    for (String body : List.of("[1]", "text", "{\"a\":[]}", "{} {}")) {
      assertThat(answer(twilio.send("POST ?CallSid=CA1", body, signature))).startsWith("401");
    }
  }

  private static void assertAdmitted(String keys, String body, String... headers) {
    assertThat(TrialSource.of(keys).events(body.replace('\'', '"'), headers)).hasSize(1);
  }
}
