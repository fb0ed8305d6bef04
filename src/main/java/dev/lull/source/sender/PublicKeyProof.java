package dev.lull.source.sender;

import static java.util.Objects.requireNonNull;

import dev.lull.source.http.Inbound;
import dev.lull.source.http.Proof;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A signature under the sender's private key: a source's {@code signature}. */
final class PublicKeyProof implements Proof {

  static final Key<List<PublicKey>> PUBLIC_KEY =
      Key.of(
          "public_key",
          Kind.TEXT.map(PublicKeyProof::parse).oneOrMore(),
          "The sender's ECDSA, RSA or Ed25519 key, as PEM or its base64. A list admits each.");
  static final Key<Section> KEY =
      Key.of(
          "signature",
          Kind.group(SigningKeys.IN_SCHEME),
          "How the sender signs its requests for public_key.");

  /** The signature algorithm for each kind of key. */
  private static final Map<String, String> ALGORITHMS =
      Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA", "EdDSA", "EdDSA");

  private final Signing signing;
  private final List<PublicKey> keys;

  PublicKeyProof(Signing signing, List<PublicKey> keys) {
    this.signing = signing;
    this.keys = keys;
  }

  @Override
  public void check(Inbound request) {
    signing.check(request, this::verifiesAny);
  }

  @Override
  public boolean isInBody() {
    return signing.isInBody();
  }

  static boolean verifies(String algorithm, PublicKey key, List<byte[]> text, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance(algorithm);
      verifier.initVerify(key);
      for (byte[] piece : text) {
        verifier.update(piece);
      }
      return verifier.verify(signature);
    } catch (GeneralSecurityException malformed) {
      return false;
    }
  }

  private boolean verifiesAny(List<byte[]> signatures, List<byte[]> text) {
    for (PublicKey key : keys) {
      String algorithm = requireNonNull(ALGORITHMS.get(key.getAlgorithm()));
      if (signatures.stream().anyMatch(signature -> verifies(algorithm, key, text, signature))) {
        return true;
      }
    }
    return false;
  }

  private static PublicKey parse(String written) {
    String encoded = written.replaceAll("-----[A-Z ]+-----|\\s", "");
    for (String kind : ALGORITHMS.keySet()) {
      try {
        return KeyFactory.getInstance(kind)
            .generatePublic(new X509EncodedKeySpec(Base64.getDecoder().decode(encoded)));
      } catch (GeneralSecurityException | IllegalArgumentException anotherKind) {
        // The key may be of the next kind.
      }
    }
    throw new InvalidInputException(
        "expected an ECDSA, RSA or Ed25519 public key: the base64 that follows BEGIN PUBLIC KEY");
  }
}
