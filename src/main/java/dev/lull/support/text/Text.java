package dev.lull.support.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Helpers for text that came from outside and may hold any character. */
public final class Text {

  /** Advice for an error that a no-break space caused, since that looks like a plain space. */
  public static final String NO_BREAK_SPACE =
      "replace the no-break space, which text from a web page often has";

  private static final char ESCAPE = '\u241b';
  private static final Pattern ESCAPED = Pattern.compile(ESCAPE + "([0-9a-f]{4})");
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  private static final ThreadLocal<MessageDigest> SHA_256 =
      ThreadLocal.withInitial(Text::newSha256);

  private Text() {}

  /** Reads bytes, refusing those that are not in the charset. A byte order mark is dropped. */
  public static String decode(byte[] bytes, Charset charset) {
    // It is decoded in pieces, since "new String" has three large arrays at once for text beyond
    // Latin-1.
    CharsetDecoder decoder = charset.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer piece = CharBuffer.allocate(Math.min(bytes.length + 2, 8192));
    Pieces text = new Pieces();
    CoderResult result = CoderResult.OVERFLOW;
    for (boolean first = true; result.isOverflow(); first = false) {
      result = decoder.decode(in, piece.clear(), true);
      String read = piece.flip().toString();
      text.add(read, first && read.startsWith("\ufeff") ? 1 : 0, read.length());
    }
    if (result.isError()) {
      throw new InvalidInputException("the text is not valid " + charset.name());
    }
    return text.toString();
  }

  /** A reversible form without NUL and lone surrogates, which a text column cannot hold. */
  public static String storable(String text) {
    StringBuilder out = null;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == 0 || c == ESCAPE || isLoneSurrogate(text, at)) {
        out = out == null ? new StringBuilder(text.substring(0, at)) : out;
        out.append(ESCAPE).append(HexFormat.of().toHexDigits(c));
      } else if (out != null) {
        out.append(c);
      }
    }
    return out == null ? text : out.toString();
  }

  /** Undoes {@link #storable}. */
  public static String restore(String stored) {
    if (stored.indexOf(ESCAPE) < 0) {
      return stored;
    }
    return ESCAPED
        .matcher(stored)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(
                    Character.toString(HexFormat.fromHexDigits(code.group(1)))));
  }

  /** One short line that has no secret, and cannot forge log entries or steer a terminal. */
  public static String brief(String text, int length) {
    String line = CONTROLS.matcher(Secrets.mask(text)).replaceAll(" ").strip();
    return line.length() <= length ? line : line.substring(0, length - 3) + "...";
  }

  /** A constant as users write and read it. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** A 128-bit name for a list of texts, safe from collisions and short enough to index. */
  public static UUID fingerprint(String... parts) {
    MessageDigest digest = SHA_256.get();
    for (String part : parts) {
      digest.update(storable(part).getBytes(UTF_8));
      digest.update((byte) 0);
    }
    ByteBuffer hash = ByteBuffer.wrap(digest.digest());
    return new UUID(hash.getLong(), hash.getLong());
  }

  public static boolean isLoneSurrogate(String text, int at) {
    char c = text.charAt(at);
    return Character.isHighSurrogate(c)
        ? at + 1 == text.length() || !Character.isLowSurrogate(text.charAt(at + 1))
        : Character.isLowSurrogate(c)
            && (at == 0 || !Character.isHighSurrogate(text.charAt(at - 1)));
  }

  public static byte[] sha256(byte[] bytes) {
    return SHA_256.get().digest(bytes);
  }

  /** A file of the jar, such as {@code /starter/lull.yaml}. */
  public static Optional<String> resource(String name) {
    try (InputStream in = Text.class.getResourceAsStream(name)) {
      return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
