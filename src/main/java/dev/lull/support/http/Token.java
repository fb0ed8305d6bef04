package dev.lull.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shared token: Bearer, the password of Basic, {@code ?token=}, or a sender's own header. */
public final class Token implements Credential {

  public static final Key<List<String>> KEY =
      Key.of(
          "token",
          Kind.SECRETS,
          "Admits requests that send it as a Bearer token, a Basic password or ?token=. A list admits each.");

  /** The query parameters that may hold a token. */
  public static final List<String> PARAMETERS = List.of("token", "access_token");

  private final List<String> tokens;
  private final List<String> ownHeaders;

  public Token(List<String> tokens, List<String> ownHeaders) {
    this.tokens = tokens;
    this.ownHeaders = ownHeaders;
  }

  /** What the {@code Authorization} header presents under this scheme, or null. */
  public static @Nullable String presented(RequestHead request, String scheme) {
    String[] words = requireNonNullElse(request.header("Authorization"), "").split(" ", 2);
    return words.length == 2 && words[0].equalsIgnoreCase(scheme) ? words[1].strip() : null;
  }

  /** Whether this is one of the tokens. */
  public boolean is(@Nullable String candidate) {
    for (String token : tokens) {
      if (candidate != null && Credential.same(token, candidate)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Like {@link #is}, for a value from a query, where a "+" that was pasted in arrives as a space.
   */
  public boolean isInQuery(String candidate) {
    return is(candidate) || is(candidate.replace(' ', '+'));
  }

  @Override
  public void check(RequestHead request) {
    // Every place is tried, since Pub/Sub sends a Bearer token of its own beside the one in the
    // URL.
    if (is(presented(request, "Bearer"))
        || is(basicPassword(request))
        || ownHeaders.stream().map(request::header).anyMatch(this::is)) {
      return;
    }
    List<String> inQuery =
        PARAMETERS.stream().flatMap(name -> request.query(name).stream()).toList();
    if (inQuery.stream().anyMatch(this::isInQuery)) {
      return;
    }
    if (inQuery.isEmpty()
        && presented(request, "Bearer") == null
        && requireNonNullElse(basicPassword(request), "").isEmpty()
        && ownHeaders.stream().allMatch(name -> request.header(name) == null)) {
      throw Problem.unauthorized(
          (request.header("Authorization") == null
                  ? "no token was sent"
                  : "the Authorization header has no token in a form that Lull reads")
              + "; send it "
              + ownHeaders.stream().map(name -> "in " + name + ", ").collect(joining())
              + "as \"Authorization: Bearer ...\", as a Basic password, or as ?token=");
    }
    throw wrong();
  }

  public static Problem wrong() {
    return Problem.unauthorized("the token is not the configured one");
  }

  public static @Nullable String basicPassword(RequestHead request) {
    String encoded = presented(request, "Basic");
    try {
      String login =
          encoded == null ? null : new String(Base64.getDecoder().decode(encoded), UTF_8);
      return login == null ? null : login.substring(login.indexOf(':') + 1);
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
  }
}
