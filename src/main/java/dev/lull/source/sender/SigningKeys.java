package dev.lull.source.sender;

import dev.lull.source.SourceFunctions;
import dev.lull.source.http.Inbound;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.http.Hmac.Encoding;
import dev.lull.support.http.client.Origin;
import dev.lull.support.text.InvalidInputException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The settings that all signature schemes share. */
final class SigningKeys {

  private static final List<String> NAMES =
      Stream.concat(Stream.of("body", "raw", "url", "timestamp"), Inbound.NAMES.stream()).toList();
  static final Vocabulary WORDS = SourceFunctions.vocabulary(NAMES);
  private static final Kind<Expression> EXPRESSION =
      Kind.TEXT.readBy(
          written ->
              SourceFunctions.expression(
                  written, NAMES.stream().filter(name -> !name.equals("timestamp")).toList()));

  static final Key<List<String>> HEADER =
      Key.of(
          "header",
          Kind.TEXT.oneOrMore(),
          "The header with the signature. Of a list, the first that was sent.");
  static final Key<String> PREFIX =
      Key.of("prefix", Kind.TEXT, "What stands before a signature in the header, such as sha256=.");
  static final Key<String> SEPARATOR =
      Key.of(
          "separator",
          Kind.TEXT,
          "What stands between the header's entries, if it may have several.");
  static final Key<Expression> SIGNATURE =
      Key.of(
          "signature",
          EXPRESSION,
          "Instead of header: an expression for the signature, or a list of them.");
  static final Key<Encoding> ENCODING =
      Key.of("encoding", Kind.oneOf(Encoding.class), "How a signature is written.").orElse("hex");
  static final Key<List<Template>> SIGNED =
      Key.of(
              "signed",
              Kind.TEXT.readBy(written -> Templates.text(written, WORDS)).oneOrMore(),
              "A template of the signed text, in which raw is the body's bytes. Of a list, any may be it.")
          .orElse("\"#{raw}\"");
  static final Key<Expression> TIMESTAMP =
      Key.of("timestamp", EXPRESSION, "An expression for a signed time, which must be recent.");
  static final Key<Duration> TOLERANCE =
      Key.of("tolerance", Kind.POSITIVE_DURATION, "How far timestamp may be from the clock.")
          .orElse("5m");
  static final Key<Expression> REQUIRE =
      Key.of(
          "require", EXPRESSION, "A further condition, such as that a signed hash is the body's.");
  static final Key<Expression> NONCE =
      Key.of(
          "nonce",
          EXPRESSION,
          "Where the body is not signed: an expression for a signed value that may come with one body only.");

  /** The keys that are written within a scheme, such as {@code hmac}. */
  static final Keys IN_SCHEME =
      Keys.of(
          HEADER, PREFIX, SEPARATOR, SIGNATURE, ENCODING, SIGNED, TIMESTAMP, TOLERANCE, REQUIRE,
          NONCE);

  static final Key<String> SIGNATURE_HEADER =
      Key.of(
          "signature_header",
          Kind.TEXT,
          "The signature's header, where the sender lets you name it.");
  static final Key<String> TIMESTAMP_HEADER =
      Key.of(
          "timestamp_header",
          Kind.TEXT,
          "The header with the signed time, where the sender lets you name it.");
  static final Key<String> PUBLIC_URL =
      Key.of(
          "public_url",
          Kind.TEXT.map(SigningKeys::publicUrl),
          "This source's address as its sender sees it. By default /ingest/NAME under server.public_url.");

  /** The keys that are written in the source itself, and not within its scheme. */
  static final Keys IN_SOURCE = Keys.of(SIGNATURE_HEADER, TIMESTAMP_HEADER, PUBLIC_URL);

  private SigningKeys() {}

  private static String publicUrl(String written) {
    URI url = Origin.parse(written);
    if (url.getRawQuery() != null || url.getRawFragment() != null) {
      throw new InvalidInputException(
          "leave out the ? or # and what follows; each request's own query is added");
    }
    return url.toString().replaceFirst("/$", "");
  }
}
