package dev.lull.source.google.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Signature;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Google's token endpoint, and the consent that comes before it. */
public final class TokenStandIn {

  public static final String CLIENT_ID = "client.apps.example";
  public static final String CLIENT_SECRET = "client-secret-text";

  /** The one user for whom the service account may act. */
  public static final String DELEGATED_USER = "ada@example.com";

  private static final Base64.Decoder BASE64_URL = Base64.getUrlDecoder();

  private record Consented(Map<String, List<String>> request, Set<String> scopes) {}

  private final Map<String, Set<String>> refreshTokens = new HashMap<>();
  private final Map<String, Set<String>> accessTokens = new HashMap<>();
  private final Map<String, Consented> codes = new HashMap<>();
  private KeyPair key;
  private int issued;

  public synchronized String grant(Set<String> scopes) {
    String token = "refresh-" + UUID.randomUUID();
    refreshTokens.put(token, scopes);
    return token;
  }

  /** Plays the user on the consent page, who leaves some boxes unticked. Returns the redirect. */
  public synchronized String consent(String url, String... unticked) {
    Map<String, List<String>> request = Call.decode(url.substring(url.indexOf('?') + 1));
    Call call = new Call("/auth", request, Set.of(), 0);
    call.require(
        call.get("client_id").equals(CLIENT_ID) && call.get("response_type").equals("code"),
        "Bad client");
    call.require(
        call.get("redirect_uri").matches("http://127\\.0\\.0\\.1:\\d+/"), "Bad redirect_uri");
    call.require(call.get("code_challenge_method").equals("S256"), "Bad challenge");
    Set<String> scopes = new HashSet<>(List.of(call.get("scope").split(" ")));
    List.of(unticked).forEach(scopes::remove);
    String code = "4/" + UUID.randomUUID();
    codes.put(code, new Consented(request, scopes));
    return call.get("redirect_uri")
        + "?state="
        + call.get("state")
        + "&code="
        + code.replace("/", "%2F");
  }

  public synchronized void expireAccessTokens() {
    accessTokens.clear();
  }

  public synchronized void revokeAll() {
    accessTokens.clear();
    refreshTokens.clear();
  }

  public synchronized int accessTokensIssued() {
    return issued;
  }

  synchronized String privateKey() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(1024);
    key = generator.generateKeyPair();
    return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
        .formatted(Base64.getEncoder().encodeToString(key.getPrivate().getEncoded()));
  }

  synchronized Set<String> scopesOf(String authorization) {
    Set<String> scopes =
        accessTokens.get(String.valueOf(authorization).replaceFirst("^Bearer ", ""));
    if (scopes == null) {
      throw new Refusal(401, "authError", "Invalid Credentials");
    }
    return scopes;
  }

  synchronized Json answer(Call form) throws GeneralSecurityException {
    if (form.get("grant_type").equals("urn:ietf:params:oauth:grant-type:jwt-bearer")) {
      return issue(asserted(form.get("assertion")), null);
    }
    check(
        form.get("client_id").equals(CLIENT_ID) && form.get("client_secret").equals(CLIENT_SECRET),
        "invalid_client");
    if (form.get("grant_type").equals("refresh_token")) {
      check(refreshTokens.containsKey(form.get("refresh_token")), "invalid_grant");
      return issue(refreshTokens.get(form.get("refresh_token")), null);
    }
    Consented consented = codes.remove(form.get("code"));
    check(
        form.get("grant_type").equals("authorization_code") && consented != null, "invalid_grant");
    Call request = new Call("/auth", consented.request(), Set.of(), 0);
    String verifier = form.get("code_verifier");
    check(
        verifier.matches("[\\w.~-]{43,128}")
            && MessageDigest.isEqual(
                MessageDigest.getInstance("SHA-256").digest(verifier.getBytes(UTF_8)),
                BASE64_URL.decode(request.get("code_challenge")))
            && request.get("redirect_uri").equals(form.get("redirect_uri")),
        "invalid_grant");
    boolean isOffline =
        request.get("access_type").equals("offline") && request.get("prompt").equals("consent");
    return issue(consented.scopes(), isOffline ? grant(consented.scopes()) : null);
  }

  private Set<String> asserted(String jwt) throws GeneralSecurityException {
    String[] parts = jwt.split("\\.", -1);
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initVerify(key.getPublic());
    signature.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
    Json claims = JsonReader.parse(new String(BASE64_URL.decode(parts[1]), UTF_8));
    check(
        signature.verify(BASE64_URL.decode(parts[2]))
            && claims.at("exp").asLong() - claims.at("iat").asLong() <= 3600,
        "invalid_grant");
    check(claims.at("sub").asText().equals(DELEGATED_USER), "unauthorized_client");
    return Set.of(claims.at("scope").asText().split(" "));
  }

  private Json issue(Set<String> scopes, String refreshToken) {
    String token = "access-" + ++issued;
    accessTokens.put(token, scopes);
    Json answer =
        Json.object(
            "access_token",
            token,
            "expires_in",
            3599,
            "token_type",
            "Bearer",
            "scope",
            String.join(" ", scopes),
            "refresh_token",
            refreshToken);
    return new FieldMask(Map.of()).apply(answer);
  }

  private static void check(boolean condition, String error) {
    if (!condition) {
      throw new Refusal(
          error.equals("invalid_grant") ? 400 : 401, error, "Token has been expired or revoked.");
    }
  }
}
