package dev.lull.source.sender;

import dev.lull.source.http.Proof;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.http.Token;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads how a source's sender proves who it is. */
final class Proofs {

  private static final Keys CREDENTIALS =
      Keys.of(Token.KEY, HmacProof.SECRET, PublicKeyProof.PUBLIC_KEY, SnsProof.TOPIC_ARN);

  static final Keys KEYS =
      CREDENTIALS
          .and(
              AccessPolicy.AUTH,
              TokenProof.HEADER,
              TokenProof.PLACE,
              HmacProof.KEY,
              PublicKeyProof.KEY)
          .and(SigningKeys.IN_SOURCE);

  private final Layers source;
  private final Section own;
  private final @Nullable String publicUrl;

  Proofs(String name, Layers source, AccessPolicy access) {
    this.source = source;
    this.own = source.own();
    this.publicUrl =
        own.find(SigningKeys.PUBLIC_URL)
            .or(() -> access.publicUrl().map(base -> base + "/ingest/" + name))
            .orElse(null);
  }

  static boolean configuresAccess(Section source) {
    return CREDENTIALS.and(AccessPolicy.AUTH, HmacProof.KEY).all().stream().anyMatch(source::has);
  }

  /** Empty if the source has no credential. */
  Optional<Proof> read() {
    List<Proof> signatures =
        Stream.of(hmac(), publicKey(), sns()).flatMap(Optional::stream).toList();
    if (signatures.size() > 1) {
      throw own.error("has two kinds of signature; keep one of secret, public_key and topic_arn");
    }
    if (signatures.isEmpty()) {
      refuseAny(SigningKeys.IN_SOURCE, "has no effect without a secret or public_key");
    } else {
      refuseAny(Keys.of(Token.KEY), "cannot go with a signature; keep one of them");
    }
    if (onlySigns()) {
      refuseAny(
          Keys.of(Token.KEY), "unknown key for a sender that signs; did you mean \"secret\"?");
    }
    if (signatures.isEmpty() && !own.has(Token.KEY)) {
      refuseAny(Keys.of(TokenProof.HEADER, TokenProof.PLACE), "has no effect without a token");
    }
    return signatures.stream().findFirst().or(this::token);
  }

  /** The secrets that the sender signs with, as they are written. */
  Optional<Setting> secrets() {
    Optional<Setting> within =
        source.group(HmacProof.KEY).flatMap(scheme -> scheme.find(HmacProof.SECRET));
    if (within.isPresent() && own.has(HmacProof.SECRET)) {
      throw own.error(HmacProof.SECRET, "is also set within hmac; keep one of them");
    }
    return within.or(() -> own.find(HmacProof.SECRET));
  }

  private boolean onlySigns() {
    Section merged = source.merged();
    return merged.has(HmacProof.KEY)
        && !merged.has(TokenProof.HEADER)
        && !merged.has(TokenProof.PLACE);
  }

  private Optional<Proof> token() {
    Section merged = source.merged();
    return own.find(Token.KEY)
        .map(tokens -> new Token(tokens, merged.find(TokenProof.HEADER).orElse(List.of())))
        .map(
            token ->
                merged
                    .find(TokenProof.PLACE)
                    .<Proof>map(place -> new TokenProof(token, place))
                    .orElse(new Proof.OfHead(token)));
  }

  private Optional<Proof> hmac() {
    Optional<Setting> secrets = secrets();
    if (secrets.isEmpty() && !own.has(HmacProof.KEY)) {
      return Optional.empty();
    }
    Section scheme =
        source
            .group(HmacProof.KEY)
            .orElseThrow(
                () ->
                    own.error(
                        HmacProof.SECRET,
                        "is for senders that sign, and no hmac says how this one does; did you mean \"token\"?"));
    Setting written = secrets.orElseGet(() -> scheme.require(HmacProof.SECRET));
    scheme.has(HmacProof.SECRET);
    return Optional.of(new HmacProof(scheme, new Signing(scheme, own, publicUrl), written));
  }

  private Optional<Proof> publicKey() {
    if (!own.has(PublicKeyProof.PUBLIC_KEY) && !own.has(PublicKeyProof.KEY)) {
      return Optional.empty();
    }
    Section scheme =
        source
            .group(PublicKeyProof.KEY)
            .orElseThrow(
                () ->
                    own.error(
                        PublicKeyProof.PUBLIC_KEY,
                        "needs \"signature\", which says how the sender signs"));
    Proof proof =
        new PublicKeyProof(
            new Signing(scheme, own, publicUrl), own.require(PublicKeyProof.PUBLIC_KEY));
    scheme.rejectUnknownKeys();
    return Optional.of(proof);
  }

  private Optional<Proof> sns() {
    return own.find(SnsProof.TOPIC_ARN)
        .map(topics -> new SnsProof(topics, SnsProof.overHttps(own)));
  }

  private void refuseAny(Keys keys, String why) {
    for (Key<?> key : keys.all()) {
      if (own.has(key)) {
        throw own.error(key, why);
      }
    }
  }
}
