package dev.lull.app.admin;

import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.config.OwnerOnly;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.http.Credential;
import dev.lull.support.http.Problem;
import dev.lull.support.http.Token;
import dev.lull.support.text.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;

/** The secret of the admin API and the console. */
public final class AdminToken {

  private AdminToken() {}

  /** Where a generated token is kept: beside the embedded database's folder. */
  public static Path file(Path databaseFolder) {
    return databaseFolder.resolveSibling("admin-token");
  }

  /**
   * Accepts the token only in the Authorization header. It is never a cookie, so another site
   * cannot make a browser send it.
   */
  public static Credential credential(ServerSettings server, DatabaseSettings database) {
    String token =
        server.adminToken() == null ? generated(file(database.folder())) : server.adminToken();
    return exchange -> {
      String presented = Token.presented(exchange, "Bearer");
      if (presented == null) {
        throw Problem.unauthorized("send the admin token as \"Authorization: Bearer ...\"");
      }
      if (!Credential.same(token, presented)) {
        throw Problem.unauthorized("that is not the admin token");
      }
    };
  }

  private static String generated(Path file) {
    try {
      return OwnerOnly.secret(file);
    } catch (IOException e) {
      throw new InvalidInputException(
          "cannot keep an admin token in " + file + " (" + e + "); set server.admin_token");
    }
  }
}
