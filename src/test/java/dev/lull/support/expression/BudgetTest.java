package dev.lull.support.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest {

  private static final Json SMALL =
      Json.object(
          "s", "ab".repeat(300),
          "n", 2_000_000_000,
          "l", IntStream.range(0, 1000).boxed().toList(),
          "few", List.of(1, 2, 3));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data.s matches '.*a.*b.*c'",
        "data.s.matches('.*a.*b.*c')",
        "data.s.split('.*a.*b.*c')",
        "data.s.replaceFirst('.*a.*b.*c', '')",
        "data.s.repeat(data.n)",
        "data.s.replace('a', data.s).replace('a', data.s)",
        "data.s.replace('', data.s).replace('', data.s)",
        "data.s.replaceAll('', data.s).replaceAll('', data.s)",
        "data.s.repeat(100).replaceAll('.+', '$0'.repeat(50000))",
        "data.s.repeat(1000).split('')",
        "('%' + data.n + 's').formatted('x')",
        "#join(data.l, data.s.repeat(100))",
        "data.l.![#root.data.l.![#this]]",
        "data.l.![#root.data]",
        "data.l.?[#root.data.l.?[#root.data.l.contains(-1)].isEmpty()]",
        "data.l.![#root.data.l == #root.data.l]"
      })
  void whatWouldTakeTooLongOrGrowTooLargeFails(String source) {
    assertThatThrownBy(() -> evaluate(source, SMALL))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("over its budget");
  }

  @Test
  void numbersAndRecursionAreBoundedToo() {
    assertThatThrownBy(() -> evaluate("data.n ^ data.n", SMALL)).hasMessageContaining("digits");
    assertThatThrownBy(() -> evaluate("data matches '(a|b)*'", Json.of("ab".repeat(100_000))))
        .hasMessageContaining("repeats too deeply");
  }

  @Test
  void theSameExpressionStillServesOtherEvents() {
    Expression expression = new Expression("data matches '.*a.*b.*c'", List.of("data"));

    assertThatThrownBy(() -> expression.holds(name -> "ab".repeat(300)));
    assertThat(expression.holds(name -> "ab".repeat(300) + "c")).isTrue();
  }

  @Test
  void aPassOverALargeBodyIsAfforded() {
    Json item = Json.object("id", 7, "kind", "line", "note", "n".repeat(200));
    Json body =
        Json.object("items", Collections.nCopies(20_000, item), "text", "word ".repeat(1_000_000));

    assertThat(evaluate("data.items.?[kind == 'line' and id > 1].![{id: id}].size()", body))
        .hasToString("20000");
    assertThat(evaluate("data.text matches '.*(urgent|asap).*'", body)).hasToString("false");
    assertThat(evaluate("data.text.toUpperCase().replaceAll('\\s+', '_').length()", body))
        .hasToString("5000000");
    assertThat(evaluate("#json(#toJson(data.?[key != 'text'])).size()", body)).hasToString("1");
  }

  private static Json evaluate(String source, Json data) {
    return new Expression(source, List.of("data")).evaluate(name -> data);
  }
}
