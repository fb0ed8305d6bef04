package dev.lull.support.http;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.ServerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets in at each source and sink. One that has no credential and no {@code auth}
 * admits only local requests. That default is refused once anything suggests outside traffic, since
 * behind a plain reverse proxy every request looks local.
 */
public final class AccessPolicy {

  public static final Key<String> AUTH =
      Key.of(
          "auth",
          Kind.oneOf("none", "local"),
          "Instead of a credential: none admits anyone, and local only direct requests from this machine.");

  /** The keys of a sink that serves requests. */
  public static final Keys KEYS = Keys.of(Token.KEY, AUTH);

  private static final Credential OPEN = request -> {};

  private final ServerSettings server;
  private final List<Section> usingDefault = new ArrayList<>();
  private @Nullable String exposure;

  public AccessPolicy(ServerSettings server) {
    this.server = server;
    if (!server.host().isLoopbackAddress()) {
      exposure = "server.host is not a loopback address";
    } else if (server.publicUrl() != null) {
      exposure = "server.public_url is set";
    }
  }

  /** The gateway's address as senders see it, if the configuration gives it. */
  public Optional<String> publicUrl() {
    return Optional.ofNullable(server.publicUrl());
  }

  /**
   * Says who gets in at a source. A source with a credential checks that itself, so the result then
   * admits everyone.
   */
  public Credential source(String name, Section section, boolean hasCredential) {
    Credential admitted = read(section, hasCredential, List.of());
    if (exposure == null && !(admitted instanceof LocalOnly)) {
      exposure = "the source \"" + name + "\" is set up for outside senders";
    }
    return admitted;
  }

  public Credential sink(Section section, List<String> allowedOrigins) {
    Optional<Credential> token =
        section.find(Token.KEY).map(tokens -> new Token(tokens, List.of()));
    return token.orElse(read(section, token.isPresent(), allowedOrigins));
  }

  /** Refuses the default if the gateway is exposed. Call it after reading all sources and sinks. */
  public void checkNoneLeftOpen() {
    if (exposure != null && !usingDefault.isEmpty()) {
      throw usingDefault
          .get(0)
          .error(
              "must say who gets in, because "
                  + exposure
                  + ": give it a credential (token or secret), \"auth: local\" or \"auth: none\"");
    }
  }

  private Credential read(Section section, boolean hasCredential, List<String> allowedOrigins) {
    Optional<String> auth = section.find(AUTH);
    if (hasCredential && auth.isPresent()) {
      throw section.error(AUTH, "cannot go with a credential; keep one of them");
    }
    if (!hasCredential && auth.isEmpty()) {
      usingDefault.add(section);
    }
    return hasCredential || auth.equals(Optional.of("none")) ? OPEN : new LocalOnly(allowedOrigins);
  }
}
