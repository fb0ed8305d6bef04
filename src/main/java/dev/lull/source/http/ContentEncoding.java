package dev.lull.source.http;

import dev.lull.support.http.Problem;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** Undoes a request's {@code Content-Encoding}. */
final class ContentEncoding {

  private ContentEncoding() {}

  /**
   * Inflates a body twice, the first time only to measure it, so that too large a result takes no
   * memory.
   *
   * @param measured is told the result's length before it is made
   */
  static byte[] inflate(byte[] raw, @Nullable String encoding, int maxBody, IntConsumer measured) {
    if (encoding == null || encoding.equalsIgnoreCase("identity")) {
      measured.accept(raw.length);
      return raw;
    }
    if (!encoding.matches("(?i)(x-)?gzip")) {
      throw new Problem(
          415, "the Content-Encoding must be gzip or none, not " + Text.brief(encoding, 40));
    }
    try (InputStream measuring = new GZIPInputStream(new ByteArrayInputStream(raw), 8192);
        InputStream in = new GZIPInputStream(new ByteArrayInputStream(raw), 8192)) {
      long length = measuring.skip(maxBody + 1L);
      if (length > maxBody) {
        throw BodyReader.tooLarge("the inflated body", maxBody);
      }
      measured.accept((int) length);
      byte[] inflated = new byte[(int) length];
      in.readNBytes(inflated, 0, inflated.length);
      return inflated;
    } catch (IOException e) {
      throw new InvalidInputException(
          "the body is not valid gzip, though its Content-Encoding says so");
    }
  }
}
