package dev.lull.source.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.text.WideText;
import dev.lull.testing.OwnHeap;
import java.util.List;
import org.junit.jupiter.api.Test;

class WideTextTest {

  @Test
  void aLongTextBeyondLatin1IsRefusedBeforeItFillsTheHeapAndAnyOtherIsRead() throws Exception {
    assertThat(OwnHeap.run(InSmallHeap.class, "-Xmx64m", "-XX:+UseSerialGC")).endsWith("passed");
  }

  static final class InSmallHeap {
    private static final String LONG = "a".repeat((int) WideText.MAX_LENGTH);

    public static void main(String[] args) {
      String multipart = "--b\r\nContent-Disposition: form-data; name=t\r\n\r\n%s\r\n--b--";
      check("{\"t\":\"%s\"}", "application/json", "\\u00e9\\\\u", "€", "\\u20ac");
      check("a=1&t=%s&b=€", BodyFormats.FORM, "%C3%A9", "€", "%e2%82%ac");
      check(multipart, "multipart/form-data; boundary=b", "é", "€");
      String thousand = new String(("a".repeat(999) + "€").getBytes(UTF_8), ISO_8859_1);
      int times = LONG.length() / 1000;
      byte[] threeAtTheLimit = fill("t=%s&u=%s&v=%s\n", thousand.repeat(times), "");
      assertThat(lengthOfT(threeAtTheLimit, BodyFormats.FORM)).isEqualTo(1000L * times);
      System.out.print("passed");
    }

    private static void check(String body, String type, String narrow, String... wide) {
      assertThat(lengthOfT(fill(body, LONG, narrow), type)).isGreaterThan(LONG.length());
      for (String last : wide) {
        assertThat(lengthOfT(fill(body, LONG.substring(10), last), type))
            .isEqualTo(LONG.length() - 9);
        assertThatThrownBy(() -> lengthOfT(fill(body, LONG, last), type))
            .hasMessageContaining("beyond Latin-1 and is longer than " + WideText.MAX_LENGTH);
      }
    }

    /** Joined as bytes, since the text itself is what does not fit. */
    private static byte[] fill(String body, String text, String last) {
      String narrow = new String(body.replace("%s", "%s" + last).getBytes(UTF_8), ISO_8859_1);
      return narrow.replace("%s", text).getBytes(ISO_8859_1);
    }

    private static long lengthOfT(byte[] body, String type) {
      Json value = BodyFormats.any(body, type).get(0);
      return new Expression("t.length()", List.of("t"))
          .evaluate(Expression.Scope.of(value))
          .asLong();
    }
  }
}
