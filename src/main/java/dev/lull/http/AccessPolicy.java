package dev.lull.http;

import dev.lull.config.Section;
import dev.lull.config.ServerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets in at each source and sink. Saying nothing means local requests only, but only
 * while nothing suggests outside traffic: behind a bare reverse proxy, every request looks local.
 */
public final class AccessPolicy {

  private static final Credential OPEN = (exchange, body) -> {};

  private final List<Section> unspoken = new ArrayList<>();
  private @Nullable String exposure;

  public AccessPolicy(ServerSettings server) {
    this.exposure =
        server.host().isLoopbackAddress() ? null : "server.host is not a loopback address";
  }

  public Credential source(String name, Section section, Optional<Credential> credential) {
    Credential door = read(section, credential, List.of());
    if (exposure == null && !(door instanceof LocalOnly)) {
      exposure = "the source \"" + name + "\" is set up for outside senders";
    }
    return door;
  }

  public Credential sink(Section section, List<String> allowedOrigins) {
    return read(section, Token.read(section), allowedOrigins);
  }

  /** Call once every source and sink has been read. */
  public void checkNoneLeftOpen() {
    if (exposure != null && !unspoken.isEmpty()) {
      throw unspoken
          .get(0)
          .error(
              "must say who gets in, because "
                  + exposure
                  + ": give it a credential (token or secret), \"auth: local\" or \"auth: none\"");
    }
  }

  private Credential read(
      Section section, Optional<Credential> credential, List<String> allowedOrigins) {
    Optional<String> auth = section.find("auth").map(word -> word.oneOf(List.of("none", "local")));
    if (credential.isPresent() && auth.isPresent()) {
      throw section.require("auth").error("cannot go with a credential; keep one of them");
    }
    if (credential.isEmpty() && auth.isEmpty()) {
      unspoken.add(section);
    }
    return credential.orElse(
        auth.equals(Optional.of("none")) ? OPEN : new LocalOnly(allowedOrigins));
  }
}
