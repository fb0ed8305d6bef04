package dev.lull.source.google;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.source.fetch.FetchException;
import dev.lull.source.fetch.InMemoryFetch;
import dev.lull.source.google.gmail.GmailSource;
import dev.lull.source.google.standin.TokenStandIn;
import dev.lull.support.json.Json;
import dev.lull.testing.Receiver;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the three sources share, tried through one of them. */
class AccessTest extends SourceFixture {

  AccessTest() {
    super(GmailSource::read);
  }

  @Test
  void anAccessTokenServesUntilItIsRefusedAndTheFileIsNeverWritten() throws Exception {
    String file = Files.readString(tokenFile);
    start("");
    source.restart();
    poll();
    assertThat(google.tokens.accessTokensIssued()).isEqualTo(1);

    google.tokens.expireAccessTokens();
    google.gmail.receive("a");
    assertThat(poll()).containsExactly("received a");
    assertThat(google.tokens.accessTokensIssued()).isEqualTo(2);
    assertThat(tokenFile).hasContent(file);
  }

  @Test
  void aRevokedTokenSaysWhatToDoAndItsReplacementGoesOnWhereItWas() {
    start("");
    google.tokens.revokeAll();
    google.gmail.receive("a");
    FetchException failure = failure();
    assertThat(failure)
        .hasMessage(
            "Google refused the token file: invalid_grant (Token has been expired or revoked)");
    assertThat(failure.advice()).contains("lull google auth", "gmail");

    google.writeToken(tokenFile, "gmail");
    assertThat(poll()).containsExactly("received a");
  }

  @Test
  void aTokenOfAnotherAccountStartsFromANewBaseline() {
    start("");
    google.account = "bob@example.com";
    google.gmail.receive("bobs-old-mail");
    google.writeToken(tokenFile, "gmail");

    assertThat(poll()).isEmpty();
    assertThat(source.warnings()).hasSize(1);
  }

  @Test
  void takesGooglesAuthorizedUserFile() throws Exception {
    Map<String, Json> file = Json.trusted(Files.readString(tokenFile)).members();
    file.keySet().removeIf(name -> !name.matches("client_.*|refresh_token|token_uri"));
    file.put("type", Json.of("authorized_user"));
    Files.writeString(tokenFile, "\ufeff" + Json.of(file).toString().replace(",", ",\r\n  "));
    start("");
    google.gmail.receive("a");

    assertThat(poll()).containsExactly("received a");
  }

  @Test
  void aServiceAccountActsOnlyForAUserThatWasDelegated() throws Exception {
    google.writeServiceAccount(tokenFile);
    start("impersonate: " + TokenStandIn.DELEGATED_USER);
    google.gmail.receive("a");
    assertThat(poll()).containsExactly("received a");

    source.restart(fetcher("impersonate: eve@example.com"));
    FetchException failure = failure();
    assertThat(failure).hasMessageContaining("unauthorized_client");
    assertThat(failure.advice())
        .contains("delegate https://www.googleapis.com/auth/gmail.readonly");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hush                                      | is not JSON
          {"token": "hush"}                         | has no "refresh_token"
          {"installed": {"client_secret": "hush"}}  | is for --credentials-file
          {"type": "external_account", "a": "hush"} | neither a user's token nor a service account's key
          {"type": "service_account", "client_email": "a@b", "private_key": "hush"} | not RSA in PKCS#8 form
          """)
  void aFileOfAnotherKindIsNamedAndNotQuoted(String content, String complaint) throws Exception {
    Files.writeString(tokenFile, content);
    source = new InMemoryFetch(fetcher(""));

    assertThat(failure())
        .hasMessageContainingAll(tokenFile.toString(), complaint)
        .hasMessageNotContaining("hush");
  }

  @Test
  void aRedirectFromTheTokenServiceIsNotFollowed() throws Exception {
    try (Receiver elsewhere = new Receiver();
        Receiver redirecting = new Receiver()) {
      redirecting.behave(
          call -> {
            call.exchange().getResponseHeaders().set("Location", elsewhere.url());
            return 307;
          });
      Files.writeString(
          tokenFile,
          Files.readString(tokenFile).replace(google.url() + "/token", redirecting.url()));
      source = new InMemoryFetch(fetcher(""));

      assertThat(failure()).hasMessageContaining("HTTP 307");
      assertThat(elsewhere.calls()).isEmpty();
    }
  }

  @Test
  void aMissingFileFailsThePollAndNotTheConfiguration() throws Exception {
    Files.delete(tokenFile);
    source = new InMemoryFetch(fetcher(""));

    assertThat(failure()).hasMessage("the token file " + tokenFile + " does not exist");
  }

  @ParameterizedTest
  @CsvSource({
    "429, rateLimitExceeded, rate limit, 30",
    "403, userRateLimitExceeded, rate limit, 0",
    "403, accessNotConfigured, enable the Gmail API, 0",
    "403, insufficientPermissions, gmail among its --scopes, 0",
    "400, failedPrecondition, needs impersonate, 0",
    "401, authError, lull google auth, 0",
    "503, backendError, tries again, 0",
    "0, none, check the network, 0"
  })
  void eachRefusalHasItsAdvice(int status, String reason, String advice, int minimumPause) {
    start("");
    google.refuse(call -> true, status, reason);
    FetchException failure = failure();

    assertThat(failure.advice()).contains(advice);
    assertThat(failure.minimumPause()).isEqualTo(Duration.ofSeconds(minimumPause));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          filters: [{a: {in: subjct, contains: x}}]    | did you mean "subject"
          filters: [{a: {in: subject}}]                | needs "contains" or "regex"
          filters: [{a: {in: subject, contains: ""}}]  | needs "contains" or "regex"
          filters: [{a: {in: subject, contain: x}}]    | did you mean "contains"
          filters: [{a: {in: subject, regex: "("}}]    | is not a regular expression
          """)
  void aFilterThatCannotWorkIsRefused(String settings, String complaint) {
    assertThatThrownBy(() -> fetcher(settings)).hasMessageContainingAll("test.yaml:3", complaint);
  }

  @Test
  void mailThatKeepsAPatternBusyIsLetThrough() {
    start(
        "filters: [{slow: {in: subject, regex: '(.*a){25}x'}}, {deep: {in: sender, regex: '^(a|b)*x'}}]");
    google.gmail.add("a", "a".repeat(60), "ab".repeat(50_000), "INBOX");

    assertThat(poll()).containsExactly("received a");
  }
}
