package dev.lull.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.config.Setting;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Computes an HMAC with each of a list of keys. There are several while a key is being rotated. */
public final class Hmac {

  private final List<SecretKeySpec> keys;

  private final Encoding encoding;

  public enum Encoding {
    HEX,
    BASE64;

    public String encode(byte[] bytes) {
      return this == HEX
          ? HexFormat.of().formatHex(bytes)
          : Base64.getEncoder().encodeToString(bytes);
    }

    /** Throws an IllegalArgumentException for text that is not in this encoding. */
    public byte[] decode(String text) {
      return this == HEX
          ? HexFormat.of().parseHex(text)
          : Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
    }
  }

  public Hmac(String hash, Encoding encoding, List<byte[]> keys) {
    this.encoding = encoding;
    String algorithm = "Hmac" + hash.toUpperCase(Locale.ROOT);
    this.keys = keys.stream().map(key -> new SecretKeySpec(key, algorithm)).toList();
  }

  public static Hmac standardWebhooks(Setting secrets) {
    return new Hmac("sha256", Encoding.BASE64, base64Keys(secrets));
  }

  /** Reads keys in the form of Standard Webhooks, which is {@code whsec_} and then base64. */
  public static List<byte[]> base64Keys(Setting secrets) {
    try {
      List<byte[]> keys =
          secrets.secrets().stream()
              .map(secret -> Base64.getDecoder().decode(secret.replaceFirst("^whsec_", "")))
              .toList();
      if (keys.stream().allMatch(key -> key.length > 0)) {
        return keys;
      }
    } catch (IllegalArgumentException notBase64) {
      // The error below covers this too.
    }
    throw secrets.error(
        "expected whsec_ and then base64, as from: echo whsec_$(openssl rand -base64 24)");
  }

  /** Signs the prefix followed by the body, once with each key. */
  public List<String> sign(String prefix, byte[] body) {
    return sign(List.of(prefix.getBytes(UTF_8), body)).stream().map(encoding::encode).toList();
  }

  /** Signs the pieces in order, once with each key. */
  public List<byte[]> sign(List<byte[]> pieces) {
    List<byte[]> signatures = new ArrayList<>(keys.size());
    try {
      for (SecretKeySpec key : keys) {
        Mac mac = Mac.getInstance(key.getAlgorithm());
        mac.init(key);
        pieces.forEach(mac::update);
        signatures.add(mac.doFinal());
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return signatures;
  }
}
