package dev.lull.source.sender;

import dev.lull.config.Section;
import dev.lull.http.Credential;
import dev.lull.http.Exchange;
import dev.lull.http.Hmac;
import dev.lull.http.Problem;
import dev.lull.http.Token;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The steps that senders' signature schemes share. */
final class Signatures {

  private static final long TOLERANCE_SECONDS = 300;

  private Signatures() {}

  /** HMAC-SHA256 under a source's {@code secret}, if it has one. */
  static Optional<Hmac> sha256(Section section, Hmac.Encoding encoding) {
    return section.find("secret").map(secret -> Hmac.of("sha256", encoding, secret));
  }

  /** A signature of the body alone, in the first of these headers that was sent. */
  static Credential ofBody(Hmac hmac, String prefix, String... headers) {
    return (exchange, body) ->
        hmac.verify(headers[0], after(prefix, List.of(require(exchange, headers))), "", body);
  }

  static String require(Exchange exchange, String... alternatives) {
    for (String name : alternatives) {
      String value = exchange.header(name);
      if (value != null) {
        return value;
      }
    }
    throw Problem.unauthorized(
        "the " + alternatives[0] + " header is missing; is a secret set at the sender?");
  }

  /** What follows the prefix, in those entries that have it. */
  static List<String> after(String prefix, List<String> entries) {
    return entries.stream()
        .map(String::strip)
        .filter(entry -> entry.startsWith(prefix))
        .map(entry -> entry.substring(prefix.length()))
        .toList();
  }

  /** Refuses a signed time too far from now, so that a captured request cannot be sent again. */
  static String recent(String epochSeconds) {
    if (!epochSeconds.matches("\\d{1,12}")) {
      throw Problem.unauthorized("the signature's timestamp is missing, or is not in seconds");
    }
    long off = Math.abs(Instant.now().getEpochSecond() - Long.parseLong(epochSeconds));
    if (off > TOLERANCE_SECONDS) {
      throw Problem.unauthorized(
          "the signature's timestamp is %d s from this machine's clock, and %d s are allowed"
              .formatted(off, TOLERANCE_SECONDS));
    }
    return epochSeconds;
  }

  /** For senders that can use a token or a signature. */
  static Optional<Credential> orToken(Section section, Optional<Credential> signature) {
    Optional<Credential> token = Token.read(section);
    if (token.isPresent() && signature.isPresent()) {
      throw section.require("token").error("cannot go with a signature; keep one of them");
    }
    return signature.or(() -> token);
  }
}
