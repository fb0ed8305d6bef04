package dev.lull.support.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One entry of {@code server.tokens}. */
public record NamedToken(String name, String token, Role role) {

  /** The name of {@code server.admin_token}. */
  public static final String ADMIN = "admin";

  private static final Key<String> TOKEN =
      Key.of("token", Kind.SECRET, "The secret, which is sent as a Bearer token.").required();
  private static final Key<Role> ROLE =
      Key.of("role", Kind.oneOf(Role.class), "What its holder may do.").required();

  public static final Key<Map<String, Section>> KEY =
      Key.of(
          "tokens",
          Kind.group(Keys.of(TOKEN, ROLE)).byName(),
          "More tokens for the admin API and the console, by the name that the audit trail shows.");

  /** Reads the tokens of a {@code server} section, without the admin token. */
  public static List<NamedToken> readAll(Section server) {
    Map<String, String> nameOfToken = new HashMap<>();
    server.find(ServerSettings.ADMIN_TOKEN).ifPresent(token -> nameOfToken.put(token, ADMIN));
    List<NamedToken> tokens = new ArrayList<>();
    server
        .find(KEY)
        .orElse(Map.of())
        .forEach(
            (name, entry) -> {
              NamedToken read = read(name, entry);
              String other = nameOfToken.putIfAbsent(read.token, name);
              if (other != null) {
                throw entry.error(
                    TOKEN, "is also the token of \"" + other + "\"; give each name its own");
              }
              tokens.add(read);
            });
    return tokens;
  }

  @Override
  public String toString() {
    return name;
  }

  private static NamedToken read(String name, Section entry) {
    if (name.equalsIgnoreCase(ADMIN)) {
      throw entry.error("is the name of server.admin_token; choose another");
    }
    if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@+ -]{0,99}")) {
      throw entry.error("a name may have up to 100 letters, digits, spaces and _ . @ + -");
    }
    NamedToken token = new NamedToken(name, entry.require(TOKEN).strip(), entry.require(ROLE));
    if (!token.token.matches("[ -~]+")) {
      throw entry.error(TOKEN, "must be one line of ASCII, since it is sent in a header");
    }
    entry.rejectUnknownKeys();
    return token;
  }
}
