package dev.lull.app.admin;

import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.config.NamedToken;
import dev.lull.support.config.OwnerOnly;
import dev.lull.support.config.Role;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Problem;
import dev.lull.support.http.RequestHead;
import dev.lull.support.http.Token;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Secrets;
import dev.lull.support.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one place that decides who may make a call of the admin API. A token counts only in the
 * Authorization header. It is never a cookie, so another site cannot make a browser send it.
 */
public final class AdminAccess {

  private static final Logger log = LoggerFactory.getLogger(AdminAccess.class);

  /** Anyone can send calls without a token, so they must not be able to flood the log. */
  private static final int STRANGERS_LOGGED_PER_MINUTE = 60;

  private final NamedToken admin;
  private volatile List<NamedToken> tokens;
  private long minute;
  private int strangersInMinute;

  public AdminAccess(ServerSettings server, DatabaseSettings database, List<NamedToken> others) {
    String token =
        server.adminToken() == null ? generated(tokenFile(database.folder())) : server.adminToken();
    this.admin = new NamedToken(NamedToken.ADMIN, token, Role.ADMIN);
    this.tokens = withAdmin(others);
  }

  /** Where a generated admin token is kept: beside the embedded database's folder. */
  public static Path tokenFile(Path databaseFolder) {
    return databaseFolder.resolveSibling("admin-token");
  }

  /** Replaces all tokens but the admin token. */
  public void use(List<NamedToken> others) {
    tokens = withAdmin(others);
  }

  /** Finds who makes a request, or refuses it with a 401. */
  public Caller identify(RequestHead request) {
    String presented = Token.presented(request, "Bearer");
    for (NamedToken known : tokens) {
      if (presented != null && Credential.same(known.token(), presented)) {
        return new Caller(known.name(), known.role());
      }
    }
    if (mayLogStranger()) {
      logRefusal(
          request.method(), request.rawPath(), presented == null ? "no token" : "an unknown token");
    }
    throw Problem.unauthorized(
        presented == null
            ? "send the admin token, or one of server.tokens, as \"Authorization: Bearer ...\""
            : "that is not the admin token, nor one of server.tokens");
  }

  /** The credential of a route that Jetty serves without a controller. */
  public Credential requiring(Role needed) {
    return request -> authorize(identify(request), needed, request.method(), request.rawPath());
  }

  /** Refuses the call with a 403 unless the caller's role includes the one that it needs. */
  static void authorize(Caller caller, Role needed, String method, String path) {
    if (!caller.role().includes(needed)) {
      String role = Text.word(caller.role());
      logRefusal(method, path, "the token \"" + caller.name() + "\", whose role is " + role);
      throw new Problem(
          403,
          "this call needs the role %s, and the token \"%s\" has the role %s"
              .formatted(Text.word(needed), caller.name(), role));
    }
  }

  /** The query is left out, since it may hold an entity or a token. */
  private static void logRefusal(String method, String path, String with) {
    log.warn("Refused {} with {}", Text.brief(method + " " + path, 200), with);
  }

  private synchronized boolean mayLogStranger() {
    long now = Instant.now().getEpochSecond() / 60;
    strangersInMinute = now == minute ? strangersInMinute + 1 : 1;
    minute = now;
    return strangersInMinute <= STRANGERS_LOGGED_PER_MINUTE;
  }

  private List<NamedToken> withAdmin(List<NamedToken> others) {
    return Stream.concat(others.stream(), Stream.of(admin)).toList();
  }

  private static String generated(Path file) {
    try {
      String token = OwnerOnly.secret(file);
      Secrets.add(token);
      return token;
    } catch (IOException e) {
      throw new InvalidInputException(
          "cannot keep an admin token in " + file + " (" + e + "); set server.admin_token");
    }
  }
}
