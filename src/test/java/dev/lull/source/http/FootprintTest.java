package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.source.TrialSource;
import dev.lull.support.http.Problem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final int MB = 1 << 20;
  private static final Intake WHOLE = intake("{event_type: \"'e'\"}");

  private final Footprint footprint = new Footprint(bytes -> bytes <= MB);

  @Test
  void aZippedBodyIsChargedForWhatItInflatesTo() throws IOException {
    assertThatThrownBy(() -> decode(WHOLE, gzip(MB), "Content-Encoding: gzip"))
        .isInstanceOf(Problem.class);
    assertThat(footprint.lacking()).isEqualTo(6 * MB);
  }

  @Test
  void oneThatInflatesPastTheLimitIsRefusedWithoutWaiting() throws IOException {
    assertThatThrownBy(() -> decode(WHOLE, gzip(MB + 1), "Content-Encoding: gzip"))
        .hasMessageContaining("the inflated body is larger");
    assertThat(footprint.lacking()).isZero();
  }

  @Test
  void eventsAreChargedAsTheyAreMadeAndNotOnceAllAre() {
    Intake split = intake("{split: body, event_type: \"'e'\"}");
    byte[] body = ("[" + "1,".repeat(20_000) + "1]").getBytes(UTF_8);

    assertThatThrownBy(() -> decode(split, body, "Content-Type: application/json"))
        .isInstanceOf(Problem.class);
    assertThat(footprint.lacking()).isBetween(MB + 1L, 2L * MB);
  }

  @Test
  void aLackIsNotForgottenWhereAnExpressionTookTheBodyAsNull() {
    Inbound request = request(WHOLE, new byte[MB], "Content-Type: text/plain");

    assertThat(request.get("body")).isNull();
    assertThatThrownBy(footprint::requireNoLack).isInstanceOf(Problem.class);
  }

  @Test
  void aLargeBodyIsParsedOnlyOnceItsSenderIsKnown() {
    byte[] large = ("{\"type\":\"e\",\"t\":\"" + "a".repeat(4 * MB) + "\"}").getBytes(UTF_8);
    byte[] unsigned =
        ("POST / HTTP/1.1\r\nContent-Type: application/json\r\n\r\n" + new String(large, UTF_8))
            .getBytes(UTF_8);
    Intake proofInBody = TrialSource.of("type: mailgun\nsecret: s").intake();
    Intake openHandshake = TrialSource.of("type: notion").intake();

    assertThat(TrialSource.answer(RequestCheck.run(proofInBody, unsigned, List.of(), 5 * MB)))
        .isEqualTo("413 a body that must be parsed to check its credential may be 4 MB");
    assertThat(RequestCheck.run(openHandshake, large, List.of(), 5 * MB).events()).hasSize(1);
  }

  private void decode(Intake source, byte[] body, String header) {
    source.decode(request(source, body, header), MB);
  }

  private Inbound request(Intake source, byte[] body, String header) {
    return new Inbound(
        new SavedRequest(new byte[0], List.of(header)), body, source.decoder(), MB, footprint);
  }

  private static Intake intake(String map) {
    return TrialSource.of("type: http\nmap: " + map).intake();
  }

  private static byte[] gzip(int length) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write("a".repeat(length).getBytes(UTF_8));
    }
    return zipped.toByteArray();
  }
}
