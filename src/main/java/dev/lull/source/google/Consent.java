package dev.lull.source.google;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.http.client.HttpClient;
import dev.lull.support.http.client.NoResponseException;
import dev.lull.support.http.client.Request;
import dev.lull.support.http.client.Response;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.core5.net.WWWFormCodec;

/** One sign-in to Google as an installed app, with PKCE. */
public final class Consent {

  private static final Base64.Encoder BASE64_URL = Base64.getUrlEncoder().withoutPadding();

  private final String clientId;
  private final String clientSecret;
  private final URI authUri;
  private final URI tokenUri;
  private final List<String> scopes;
  private final URI redirect;
  private final String state = randomText();
  private final String verifier = randomText();

  public Consent(Path clientFile, List<String> scopes, URI redirect) {
    JsonFile file = JsonFile.read(clientFile);
    if (!file.isClient()) {
      throw new InvalidInputException(
          file
              + " does not describe an OAuth client; in Google Cloud, create one of the type \"Desktop app\" and download its JSON");
    }
    this.clientId = file.client().require("client_id");
    this.clientSecret = file.client().require("client_secret");
    this.authUri = file.client().url("auth_uri", "https://accounts.google.com/o/oauth2/auth");
    this.tokenUri = file.client().tokenUri();
    this.scopes = scopes;
    this.redirect = redirect;
  }

  /** The page on which the user consents. */
  public String url() {
    return authUri.toString()
        + Query.to()
            .with("response_type", "code")
            .with("client_id", clientId)
            .with("redirect_uri", redirect)
            .with("scope", String.join(" ", scopes))
            .with("state", state)
            .with("code_challenge", challenge())
            .with("code_challenge_method", "S256")
            // Without both, Google gives no refresh token to a user who has consented before.
            .with("access_type", "offline")
            .with("prompt", "consent");
  }

  /** The parameters of the address that Google redirected to, if it answers this sign-in. */
  public Optional<Map<String, String>> answerIn(String address) {
    String query = address.substring(address.indexOf('?') + 1).replaceFirst("[#\"'\\s].*", "");
    Map<String, String> parameters = new HashMap<>();
    WWWFormCodec.parse(query, UTF_8).stream()
        .filter(pair -> pair.getValue() != null)
        .forEach(pair -> parameters.put(pair.getName(), pair.getValue()));
    boolean isOurs =
        MessageDigest.isEqual(
            state.getBytes(UTF_8), parameters.getOrDefault("state", "").getBytes(UTF_8));
    return isOurs && (parameters.containsKey("code") || parameters.containsKey("error"))
        ? Optional.of(parameters)
        : Optional.empty();
  }

  /**
   * Exchanges the answer for the contents of a token file, which Google's own libraries also read.
   */
  public Json redeem(Map<String, String> answer, HttpClient http) {
    String code = answer.get("code");
    if (code == null) {
      throw new InvalidInputException(
          "Google gave no access: " + Text.brief(answer.getOrDefault("error", ""), 100));
    }
    Json tokens = exchange(code, http);
    if (!tokens.at("refresh_token").isString()) {
      throw new InvalidInputException(
          "Google gave no refresh token, without which access ends in an hour");
    }
    return Json.object(
        "type",
        "authorized_user",
        "client_id",
        clientId,
        "client_secret",
        clientSecret,
        "refresh_token",
        tokens.at("refresh_token"),
        "token_uri",
        tokenUri.toString(),
        "scopes",
        tokens.at("scope").isString() ? List.of(tokens.at("scope").asText().split(" ")) : scopes);
  }

  private Json exchange(String code, HttpClient http) {
    Map<String, String> form =
        Map.of(
            "grant_type", "authorization_code",
            "code", code,
            "code_verifier", verifier,
            "redirect_uri", redirect.toString(),
            "client_id", clientId,
            "client_secret", clientSecret);
    try {
      Response response = http.send(Request.form(tokenUri, form), AuthTransport.MAX_ANSWER_BYTES);
      Json body = GoogleErrors.body(response);
      if (!response.isSuccess()) {
        throw new InvalidInputException(
            "Google refused the code: "
                + GoogleErrors.oauthReason(response.status(), body.toString()));
      }
      return body;
    } catch (NoResponseException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }

  private String challenge() {
    return BASE64_URL.encodeToString(Text.sha256(verifier.getBytes(US_ASCII)));
  }

  private static String randomText() {
    byte[] bytes = new byte[32];
    new SecureRandom().nextBytes(bytes);
    return BASE64_URL.encodeToString(bytes);
  }
}
