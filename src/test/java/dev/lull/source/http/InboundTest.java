package dev.lull.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.source.TrialSource;
import dev.lull.support.http.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;

class InboundTest {

  private static final int MB = 1 << 20;

  private final Intake split =
      TrialSource.of("type: http\nmap: {split: body, event_type: \"'e'\"}").intake();

  @Test
  void decodingStopsAsSoonAsTheEventsOutgrowTheReservation() {
    Inbound request = reserving(MB, "[" + "1,".repeat(20_000) + "1]");

    assertThatThrownBy(() -> split.decode(request, MB)).isInstanceOf(Problem.class);
    assertThat(request.memoryNeeded()).isBetween(MB + 1L, MB + 1000L);
  }

  @Test
  void tooSmallAReservationIsNoticedWhereAnExpressionTookTheBodyAsNull() {
    Inbound request = reserving(10, "[1, 2, 3]");

    assertThat(request.get("body")).isNull();
    assertThatThrownBy(request::checkMemory).isInstanceOf(Problem.class);
  }

  @Test
  void aLargeBodyIsParsedOnlyOnceItsSenderIsKnown() {
    String large = "{\"type\":\"e\",\"t\":\"" + "a".repeat(4 * MB) + "\"}";
    String unsigned = "POST / HTTP/1.1\r\nContent-Type: application/json\r\n\r\n" + large;

    assertThat(TrialSource.answer(check("type: mailgun\nsecret: s", unsigned)))
        .isEqualTo("413 a body that must be parsed to check its credential may be 4 MB");
    assertThat(check("type: notion", large).events()).hasSize(1);
  }

  private static RequestCheck check(String source, String request) {
    return RequestCheck.run(
        TrialSource.of(source).intake(), request.getBytes(UTF_8), List.of(), 5 * MB);
  }

  private Inbound reserving(long bytes, String body) {
    return new Inbound(
        new SavedRequest(new byte[0], List.of()), body.getBytes(UTF_8), split.decoder(), MB, bytes);
  }
}
