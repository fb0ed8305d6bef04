package dev.lull.source.sender;

import static dev.lull.source.sender.SigningKeys.ENCODING;
import static dev.lull.source.sender.SigningKeys.HEADER;
import static dev.lull.source.sender.SigningKeys.NONCE;
import static dev.lull.source.sender.SigningKeys.PREFIX;
import static dev.lull.source.sender.SigningKeys.PUBLIC_URL;
import static dev.lull.source.sender.SigningKeys.REQUIRE;
import static dev.lull.source.sender.SigningKeys.SEPARATOR;
import static dev.lull.source.sender.SigningKeys.SIGNATURE;
import static dev.lull.source.sender.SigningKeys.SIGNATURE_HEADER;
import static dev.lull.source.sender.SigningKeys.SIGNED;
import static dev.lull.source.sender.SigningKeys.TIMESTAMP;
import static dev.lull.source.sender.SigningKeys.TIMESTAMP_HEADER;
import static dev.lull.source.sender.SigningKeys.TOLERANCE;
import static dev.lull.source.sender.SigningKeys.WORDS;
import static java.util.Objects.requireNonNullElse;

import dev.lull.source.http.Inbound;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Values;
import dev.lull.support.http.Hmac.Encoding;
import dev.lull.support.http.Problem;
import dev.lull.support.http.RequestHead;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The part of a signature check that all schemes share: where the signature is, what it covers, and
 * how old it may be.
 */
final class Signing {

  /**
   * Senders sign once for each key in use. The limit bounds the work, at a millisecond for each
   * public key check.
   */
  private static final int MAX_SIGNATURES = 10;

  private final List<String> headers;
  private final String prefix;
  private final @Nullable Pattern separator;
  private final @Nullable Expression signature;
  private final Encoding encoding;
  private final List<Template> signed;
  private final @Nullable Expression timestamp;
  private final Duration tolerance;
  private final @Nullable Expression require;
  private final @Nullable Expression nonce;
  private final Nonces nonces;
  private final @Nullable String publicUrl;

  /** Checks signatures with a secret or a public key. */
  @FunctionalInterface
  interface Verifier {
    boolean verifiesAny(List<byte[]> signatures, List<byte[]> text);
  }

  Signing(Section scheme, Section source, @Nullable String publicUrl) {
    this.publicUrl = publicUrl;
    signature = scheme.find(SIGNATURE).orElse(null);
    List<String> written =
        signature == null ? scheme.require(HEADER) : scheme.find(HEADER).orElse(List.of());
    headers = source.find(SIGNATURE_HEADER).map(List::of).orElse(written);
    prefix = scheme.find(PREFIX).orElse("");
    separator =
        scheme.find(SEPARATOR).map(text -> Pattern.compile(text, Pattern.LITERAL)).orElse(null);
    encoding = scheme.require(ENCODING);
    signed = scheme.require(SIGNED);
    Optional<Expression> inScheme = scheme.find(TIMESTAMP);
    timestamp =
        source
            .find(TIMESTAMP_HEADER)
            .map(name -> new Expression("headers['" + name.replace("'", "''") + "']", WORDS))
            .or(() -> inScheme)
            .orElse(null);
    tolerance = scheme.require(TOLERANCE);
    require = scheme.find(REQUIRE).orElse(null);
    nonce = scheme.find(NONCE).orElse(null);
    nonces = Nonces.lasting(tolerance.multipliedBy(2));
    if (signed.stream().anyMatch(Template::isConstant)) {
      throw scheme.error(SIGNED, "has nothing of the request in it; the body is \"#{raw}\"");
    }
    if (source.has(TIMESTAMP_HEADER) && signed.stream().noneMatch(text -> text.uses("timestamp"))) {
      throw source.error(
          TIMESTAMP_HEADER, "proves nothing, since this sender's signature does not cover it");
    }
    if (source.has(PUBLIC_URL) && !usesUrl()) {
      throw source.error(PUBLIC_URL, "has no effect, since this sender does not sign the URL");
    }
    if (timestamp == null && (nonce != null || scheme.has(TOLERANCE))) {
      throw scheme.error(nonce != null ? NONCE : TOLERANCE, "needs a timestamp");
    }
  }

  Encoding encoding() {
    return encoding;
  }

  boolean isInBody() {
    return signature != null && signature.uses("body");
  }

  void check(Inbound request, Verifier key) {
    Expression.Scope scope = scope(request);
    try {
      List<byte[]> presented = presented(request, scope);
      String time = timestamp == null ? "" : timestamp.text(scope);
      if (time == null) {
        throw Problem.unauthorized(
            "the signature's timestamp is missing: \"" + timestamp + "\" gave null");
      }
      if (signed.stream().noneMatch(text -> key.verifiesAny(presented, text.bytes(scope)))
          || (require != null && !require.holds(scope))) {
        throw mismatch(request);
      }
      if (timestamp != null) {
        requireRecent(time, tolerance);
      }
      if (nonce != null) {
        nonces.bind(Values.text(nonce.value(scope)), request.raw(), Instant.now());
      }
    } catch (InvalidInputException e) {
      // The error's message is dropped, since it may quote a body that holds a credential.
      throw Problem.unauthorized("the request is not in the form that this source's sender signs");
    }
  }

  /** Refuses a signed time too far from now, so that a captured request cannot be sent again. */
  static void requireRecent(String time, Duration tolerance) {
    long off = Math.abs(Instant.now().getEpochSecond() - Times.instant(time).getEpochSecond());
    if (off > tolerance.toSeconds()) {
      throw Problem.unauthorized(
          "the signature's timestamp is %d s from this machine's clock, and %d s are allowed"
              .formatted(off, tolerance.toSeconds()));
    }
  }

  private List<byte[]> presented(Inbound request, Expression.Scope scope) {
    List<byte[]> signatures = new ArrayList<>(1);
    for (String entry : entries(request, scope)) {
      String stripped = entry.strip();
      try {
        if (stripped.startsWith(prefix) && signatures.size() < MAX_SIGNATURES) {
          signatures.add(encoding.decode(stripped.substring(prefix.length())));
        }
      } catch (IllegalArgumentException notASignature) {
        // Another entry may be a valid signature.
      }
    }
    return signatures;
  }

  private List<String> entries(Inbound request, Expression.Scope scope) {
    if (signature != null) {
      Object value = signature.value(scope);
      if (value == null) {
        throw missing("the signature, \"" + signature + "\",");
      }
      return value instanceof List<?> list
          ? list.stream().map(Values::text).toList()
          : split(Values.text(value));
    }
    for (String name : headers) {
      String value = request.head().header(name);
      if (value != null && !value.isEmpty()) {
        return split(value);
      }
    }
    throw missing("the " + headers.get(0) + " header");
  }

  private List<String> split(String entries) {
    return separator == null ? List.of(entries) : List.of(separator.split(entries, -1));
  }

  private static Problem missing(String what) {
    return Problem.unauthorized(what + " is missing; is a secret set at the sender?");
  }

  private Problem mismatch(Inbound request) {
    return Problem.unauthorized(
        "%s does not match the body (%d bytes); check that both sides have the same secret, %sand that no proxy changes the body"
            .formatted(
                signature == null ? headers.get(0) : "the signature",
                request.raw().length,
                usesUrl() ? "that public_url is the address that the sender calls, " : ""));
  }

  private boolean usesUrl() {
    return signed.stream().anyMatch(text -> text.uses("url"))
        || (require != null && require.uses("url"));
  }

  private Expression.Scope scope(Inbound request) {
    return name ->
        switch (name) {
          case "raw" -> request.raw();
          case "url" -> url(request);
          case "timestamp" -> timestamp == null ? null : timestamp.text(scope(request));
          default -> request.get(name);
        };
  }

  /**
   * The URL that was signed. Without {@code public_url}, it is taken from the request's headers.
   */
  private String url(Inbound request) {
    RequestHead head = request.head();
    String query = head.rawQuery() == null ? "" : "?" + head.rawQuery();
    if (publicUrl != null) {
      return publicUrl + request.restOfPath() + query;
    }
    String scheme = requireNonNullElse(head.header("X-Forwarded-Proto"), "http");
    return scheme + "://" + head.header("Host") + head.rawPath() + query;
  }
}
