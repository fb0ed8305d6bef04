package dev.lull.source.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.source.http.Inbound;
import dev.lull.source.http.Proof;
import dev.lull.support.config.Key;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.http.Hmac;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;

/** A signature under a shared secret: a source's {@code hmac}. */
final class HmacProof implements Proof {

  static final Key<Setting> SECRET =
      Key.of(
          "secret",
          Kind.SECRETS.unread(),
          "The secret that the sender signs with. A list admits each.");
  private static final Key<String> ALGORITHM =
      Key.of("algorithm", Kind.oneOf("sha1", "sha256", "sha384", "sha512"), "The hash.")
          .orElse("sha256");
  private static final Key<String> SECRET_ENCODING =
      Key.of(
              "secret_encoding",
              Kind.oneOf("text", "base64", "hex"),
              "How the secret spells the key. With base64, a leading whsec_ is dropped.")
          .orElse("text");

  static final Key<Section> KEY =
      Key.of(
          "hmac",
          Kind.group(SigningKeys.IN_SCHEME.and(SECRET, ALGORITHM, SECRET_ENCODING)),
          "How the sender signs its requests with the secret.");

  private final Signing signing;
  private final Hmac hmac;

  HmacProof(Section scheme, Signing signing, Setting secrets) {
    this.signing = signing;
    this.hmac =
        new Hmac(
            scheme.require(ALGORITHM),
            signing.encoding(),
            keys(secrets, scheme.require(SECRET_ENCODING)));
    scheme.rejectUnknownKeys();
  }

  @Override
  public void check(Inbound request) {
    signing.check(request, (signatures, text) -> keyThatMade(signatures, text) >= 0);
  }

  @Override
  public boolean isInBody() {
    return signing.isInBody();
  }

  /** Signs with the secret that the request was signed with, which is the one its sender has. */
  String signFor(Inbound request, String answer) {
    int[] key = {-1};
    signing.check(
        request,
        (signatures, text) -> {
          key[0] = keyThatMade(signatures, text);
          return key[0] >= 0;
        });
    return hmac.sign(answer, new byte[0]).get(key[0]);
  }

  private int keyThatMade(List<byte[]> signatures, List<byte[]> text) {
    List<byte[]> expected = hmac.sign(text);
    for (int key = 0; key < expected.size(); key++) {
      for (byte[] signature : signatures) {
        if (MessageDigest.isEqual(expected.get(key), signature)) {
          return key;
        }
      }
    }
    return -1;
  }

  private static List<byte[]> keys(Setting secrets, String encoding) {
    if (encoding.equals("base64")) {
      return Hmac.base64Keys(secrets);
    }
    try {
      return secrets.secrets().stream()
          .map(
              secret ->
                  encoding.equals("hex") ? HexFormat.of().parseHex(secret) : secret.getBytes(UTF_8))
          .toList();
    } catch (IllegalArgumentException e) {
      throw secrets.error("expected pairs of hex digits, as secret_encoding says");
    }
  }
}
