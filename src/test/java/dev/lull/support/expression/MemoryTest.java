package dev.lull.support.expression;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.json.Json;
import dev.lull.testing.OwnHeap;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class MemoryTest {

  @Test
  void manyCopiesOfAHugeTextAreRefusedBeforeTheyFillTheHeapAndAFewAreMade() throws Exception {
    assertThat(OwnHeap.run(InSmallHeap.class, "-Xmx64m", "-XX:+UseSerialGC")).endsWith("passed");
  }

  /** Its text is as large as a body may be beside the heap, so it holds under any -Xmx. */
  static final class InSmallHeap {
    private static final int LENGTH = (int) (Runtime.getRuntime().maxMemory() / 11);
    private static final Vocabulary NAMES = Vocabulary.of(List.of("data", "meta"));
    private static final Json DATA =
        Json.object("text", "<a b=c>".repeat(LENGTH / 7), "list", List.of(1, 2));
    private static final Scope EVENT = name -> name.equals("data") ? DATA : null;

    public static void main(String[] args) {
      for (String source :
          List.of(
              nested("(data.text + 'x').concat(%s)"),
              nested("data.text.substring(1) + (%s)"),
              nested("data.text.toUpperCase().equals(%s)"),
              nested("data.text.replace('a', 'b').contains(%s)"),
              nested("#toJson(data.text) == (%s)"),
              nested("#join({data.text}, '') == (%s)"),
              nested("data.list.![#root.data.text + ''].contains(%s)"),
              "data.text.repeat(2) + '€'",
              "data.text.replace('a', '€€€€€€€')",
              "data.text.replaceAll('a', '$0€')",
              "'%s%1$s'.formatted(data.text)",
              "{a: data.text, b: data.text}")) {
        refused(source, () -> new Expression(source, NAMES).evaluate(EVENT));
      }
      for (String text : List.of("#{data.text} ", "#root.data ", "$root.data.* ")) {
        refused(text, () -> template(text.repeat(20)).text(EVENT));
        refused(text, () -> template(text.repeat(20)).values(EVENT));
      }
      refused("escaped", () -> template("#{data.text}").text(EVENT, Escape.XML));
      refused(
          "tree",
          () -> JsonTemplate.list(nCopies(20, template("#{data.text}")::value)).value(EVENT));
      Expression copy = new Expression("data.text + 'x'", NAMES);
      Scope caching = name -> Memory.cached(() -> copy.value(EVENT));
      refused("cached", () -> template("#{meta.length()}".repeat(20)).text(caching));

      JsonTemplate payload = JsonTemplate.list(List.of(template("New: #{data.text}")::value));
      assertThat(payload.value(EVENT).length()).isEqualTo(LENGTH / 7 * 7 + 9);
      String oneAfterAnother = "#{(data.text + 'x').toUpperCase().substring(1, 2)}";
      assertThat(template(oneAfterAnother.repeat(5)).text(EVENT)).isEqualTo("AAAAA");
      System.out.print("passed");
    }

    private static void refused(String what, Supplier<Object> work) {
      assertThatThrownBy(work::get, "%s", what).hasMessageContaining("a third of the heap");
    }

    /** Each level holds its copy while the next is worked out. */
    private static String nested(String level) {
      String source = "''";
      for (int i = 0; i < 12; i++) {
        source = level.formatted(source);
      }
      return source;
    }

    private static Template template(String text) {
      return new Template(text, NAMES);
    }
  }
}
