package dev.lull.support.http.client;

import static java.util.Objects.requireNonNull;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gets access tokens by the client credentials grant, and keeps each until shortly before it
 * expires.
 */
final class OAuth2 {

  private static final Key<URI> TOKEN_URL =
      Key.of("token_url", Kind.TEXT.map(Origin::parse), "Where to ask for a token.").required();
  private static final Key<String> CLIENT_ID =
      Key.of("client_id", Kind.SECRET, "The client's id.").required();
  private static final Key<String> CLIENT_SECRET =
      Key.of("client_secret", Kind.SECRET, "The client's secret.").required();
  private static final Key<List<String>> SCOPE =
      Key.of("scope", Kind.TEXT.oneOrMore(), "The scopes to ask for.");
  private static final Key<String> AUDIENCE =
      Key.of("audience", Kind.TEXT, "The API that the token is for, where the server asks for it.");

  static final Key<OAuth2> KEY =
      Key.of(
          "oauth2",
          Kind.group(Keys.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET, SCOPE, AUDIENCE), OAuth2::new),
          "Logs in with OAuth2 client credentials, and sends the token as Bearer.");

  private static final int MAX_ANSWER = 64 << 10;
  private static final int TOKENS_MASKED = 16;
  private static final Set<Integer> LOGIN_REFUSALS = Set.of(400, 401, 403);

  /**
   * The token types that are not Bearer. These are listed since servers have many names for Bearer.
   */
  private static final Pattern NOT_BEARER = Pattern.compile("(?i)mac|d?pop|n_a");

  private static final double RENEW_SECONDS_EARLY = 30;
  private static final double LONGEST_SECONDS = 86_400;

  private final URI url;
  private final String id;
  private final String secret;
  private final Map<String, String> fields = new LinkedHashMap<>();

  /** This is held while a token is fetched, so that concurrent requests share one fetch. */
  private final ReentrantLock fetching = new ReentrantLock();

  private volatile @Nullable Token token;

  /** The latest tokens, which are masked. An answer may still quote one that was just replaced. */
  private final Deque<String> issued = new ArrayDeque<>();

  /** The ways to log in, starting with the one that last worked. */
  private final List<Login> logins = new ArrayList<>(List.of(Login.values()));

  /** How the secret is sent. RFC 6749 requires the first, but some servers take only another. */
  private enum Login {
    BASIC,
    FORM,
    BASIC_UNESCAPED
  }

  private record Token(String authorization, long renewAtNanos) {}

  private OAuth2(Section section) {
    this.url = section.require(TOKEN_URL);
    this.id = section.require(CLIENT_ID);
    this.secret = section.require(CLIENT_SECRET);
    fields.put("grant_type", "client_credentials");
    section.find(SCOPE).ifPresent(scopes -> fields.put("scope", String.join(" ", scopes)));
    section.find(AUDIENCE).ifPresent(audience -> fields.put("audience", audience));
    if (Escape.FORM.apply(id + secret).equals(id + secret)) {
      logins.remove(Login.BASIC_UNESCAPED);
    }
  }

  /** Sends a request with a token, and once more with a new one if the answer is 401. */
  Response send(Request request, int maxBody, Connections connections, Deadline deadline)
      throws NoResponseException {
    Token first = token(null, connections, deadline);
    Response response = connections.exchange(authorized(request, first), maxBody, deadline);
    if (response.status() != 401) {
      return response;
    }
    Token second = token(first, connections, deadline);
    return connections.exchange(authorized(request, second), maxBody, deadline);
  }

  private static Request authorized(Request request, Token token) {
    return request.to(request.url()).header("Authorization", token.authorization());
  }

  private Token token(@Nullable Token refused, Connections connections, Deadline deadline)
      throws NoResponseException {
    Token kept = usable(refused);
    if (kept != null) {
      return kept;
    }
    lock(deadline);
    try {
      kept = usable(refused);
      kept = kept == null ? fetch(connections, deadline) : kept;
      token = kept;
      return kept;
    } catch (NoResponseException | InvalidInputException e) {
      throw new NoResponseException("cannot get an OAuth2 token: " + e.getMessage(), false);
    } finally {
      fetching.unlock();
    }
  }

  private @Nullable Token usable(@Nullable Token refused) {
    Token kept = token;
    return kept == null || kept.equals(refused) || System.nanoTime() - kept.renewAtNanos() > 0
        ? null
        : kept;
  }

  private void lock(Deadline deadline) throws NoResponseException {
    try {
      while (!deadline.hasEnded()) {
        if (fetching.tryLock(50, TimeUnit.MILLISECONDS)) {
          return;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new NoResponseException("cannot get an OAuth2 token " + deadline.within(), false);
  }

  private Token fetch(Connections connections, Deadline deadline) throws NoResponseException {
    long askedAt = System.nanoTime();
    Response response = logIn(connections, deadline);
    Json answer = response.json();
    String access = answer.at("access_token").asText();
    if (!response.isSuccess() || !access.matches("[!-~]+")) {
      // Only the code is shown, since the description is often long.
      String error = Text.brief(answer.at("error").asText(), 60);
      throw new InvalidInputException(
          "%s answered %s %s"
              .formatted(
                  Origin.of(url), response.summary(), error.isEmpty() ? "without a token" : error));
    }
    String type = answer.at("token_type").asText();
    if (NOT_BEARER.matcher(type).matches()) {
      throw new InvalidInputException(
          Origin.of(url) + " gave a " + type + " token, and Lull sends only Bearer tokens");
    }
    String expires = answer.at("expires_in").asText();
    double seconds =
        expires.matches("\\d+(\\.\\d+)?")
            ? Math.min(Double.parseDouble(expires), LONGEST_SECONDS)
            : LONGEST_SECONDS;
    double usable = Math.max(seconds / 2, seconds - RENEW_SECONDS_EARLY);
    conceal(access);
    return new Token("Bearer " + access, askedAt + (long) (usable * 1e9));
  }

  private void conceal(String access) {
    if (!issued.contains(access)) {
      Secrets.add(access);
      issued.add(access);
    }
    if (issued.size() > TOKENS_MASKED) {
      Secrets.remove(issued.remove());
      // Tokens may have a part in common, such as the header of a JWT.
      issued.forEach(Secrets::add);
    }
  }

  /**
   * Tries each way to log in. If none works, it returns the most useful answer, which is the first
   * with an error other than invalid_client.
   */
  private Response logIn(Connections connections, Deadline deadline) throws NoResponseException {
    Response mostUseful = null;
    for (Login login : List.copyOf(logins)) {
      Response response = connections.exchange(request(login), MAX_ANSWER, deadline);
      if (response.isSuccess()) {
        Collections.swap(logins, 0, logins.indexOf(login));
      }
      if (!LOGIN_REFUSALS.contains(response.status())) {
        return response;
      }
      if (mostUseful == null || mostUseful.json().at("error").asText().equals("invalid_client")) {
        mostUseful = response;
      }
    }
    return requireNonNull(mostUseful);
  }

  private Request request(Login login) {
    Map<String, String> form = new LinkedHashMap<>(fields);
    if (login == Login.FORM) {
      form.put("client_id", id);
      form.put("client_secret", secret);
    }
    Request request = Request.form(url, form).header("Accept", "application/json");
    Escape escape = login == Login.BASIC ? Escape.FORM : Escape.PLAIN;
    return login == Login.FORM
        ? request
        : request.header(
            "Authorization", Request.basic(escape.apply(id) + ":" + escape.apply(secret)));
  }
}
