package dev.lull.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;

/** A check that a request comes from someone who holds a secret. */
@FunctionalInterface
public interface Credential {

  /** Throws a 401 that says what is wrong, and never what would be right. */
  void check(RequestHead request);

  /** Compares in constant time. */
  static boolean same(String expected, String presented) {
    return MessageDigest.isEqual(presented.getBytes(UTF_8), expected.getBytes(UTF_8));
  }
}
