package dev.lull.support.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The secrets that this process knows, and the one step that masks them in text which is logged,
 * stored or shown. Reading the configuration adds them. They are kept after a reload, since an
 * answer that is on its way may still quote one.
 */
public final class Secrets {

  public static final String MASK = "***";

  /** A shorter secret counts as {@linkplain #addCommonWord a common word}. */
  private static final int SHORTEST = 4;

  /** The places of a credential: after a word that announces one, or in a URL's login. */
  private static final String AS_CREDENTIAL =
      "(?<=(?i:pass|password|secret|token|key|bearer|credential)[\\s:=\"'\\\\]{1,6})%1$s(?!\\p{Alnum})"
          + "|(?<=:)%1$s(?=@)";

  /** A shorter secret is masked only where it is a whole word. */
  private static final int SHORTEST_WITHIN_A_WORD = 8;

  /** A longer secret with punctuation in it, such as a PEM file, is masked part by part. */
  private static final int LONGEST_WHOLE = 500;

  /** A receiver may quote only a part of a secret, such as one segment of a path. */
  private static final Pattern LONG_PART = Pattern.compile("[\\w-]{12,}");

  private static final Pattern CREDENTIAL_NAME =
      Pattern.compile(
          "(?i)(?!idempotency).*(authorization|cookie|credentials?|password|secret|signature|token|apikey)"
              + "|(?!idempotency)(.*[-_])?(auth|key|pass|sig)");

  /**
   * How a secret is found in a text.
   *
   * @param run its longest run of letters and digits, which no escaping changes
   */
  private record Finder(String run, String regex) {}

  /** Longer secrets come first, so that one is not masked in part because it contains another. */
  private static final Map<String, Finder> known =
      new ConcurrentSkipListMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private Secrets() {}

  /** Whether a header, parameter or variable of this name is likely to hold a secret. */
  public static boolean isCredentialName(String name) {
    return CREDENTIAL_NAME.matcher(name).matches();
  }

  public static void add(String secret) {
    parts(secret).forEach(part -> known.put(part, new Finder(longestRun(part), anywhere(part))));
    if (!secret.isBlank() && secret.strip().length() < SHORTEST) {
      addCommonWord(secret.strip());
    }
  }

  /**
   * Adds a secret that ordinary text has too, such as "test". It is masked only where it stands as
   * a credential, since a mask in the middle of a known sentence would give it away.
   */
  public static void addCommonWord(String secret) {
    known.putIfAbsent(
        secret, new Finder(longestRun(secret), AS_CREDENTIAL.formatted(inAnyEscaping(secret))));
  }

  /** Drops a secret that has stopped working, such as an expired access token. */
  public static void remove(String secret) {
    parts(secret).forEach(known::remove);
  }

  /** Drops every secret. */
  public static void clear() {
    known.clear();
  }

  /**
   * Masks each secret, also where it is escaped for a URL, JSON, XML or a shell. An answer that
   * quotes the request escapes it a second time.
   */
  public static String mask(String text) {
    String masked = text;
    for (Finder secret : known.values()) {
      if (masked.contains(secret.run)) {
        masked = masked.replaceAll(secret.regex, MASK);
      }
    }
    return masked;
  }

  private static Stream<String> parts(String secret) {
    return Stream.concat(
        Stream.of(secret.strip())
            .filter(whole -> whole.length() >= SHORTEST && whole.length() <= LONGEST_WHOLE),
        LONG_PART.matcher(secret).results().map(MatchResult::group));
  }

  private static String longestRun(String secret) {
    return Arrays.stream(secret.split("\\P{Alnum}+"))
        .max(Comparator.comparingInt(String::length))
        .orElse("");
  }

  private static String anywhere(String secret) {
    return secret.length() >= SHORTEST_WITHIN_A_WORD
        ? inAnyEscaping(secret)
        : "(?<!\\p{Alnum})" + inAnyEscaping(secret) + "(?!\\p{Alnum})";
  }

  private static String inAnyEscaping(String secret) {
    return secret.codePoints().mapToObj(Secrets::inAnyEscaping).collect(Collectors.joining());
  }

  private static String inAnyEscaping(int codePoint) {
    String character = Character.toString(codePoint);
    if (codePoint < 0x80 && Character.isLetterOrDigit(codePoint)) {
      return character;
    }
    String percentEncoded =
        HexFormat.of().withPrefix("%(?:25)?").formatHex(character.getBytes(UTF_8));
    return "(?i:%s|(?:\\\\{1,2}u\\w{4}){1,2}|&(?:amp;)?#?\\w+;|'\\\\''|\\\\{1,3}.|\\+|%s)"
        .formatted(percentEncoded, Pattern.quote(character));
  }
}
