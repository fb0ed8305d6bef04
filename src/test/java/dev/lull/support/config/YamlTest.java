package dev.lull.support.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest {

  /** A slash between spaces stands for a new line. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '~',
      textBlock =
          """
          a: 1 / b: "x / c: 2 / d: 3 => 2 => a quote is opened here
          a: 1 / b: "x / c: 2 / d: "y" => 2 => a quote is opened here
          a: 1 / b: 'x / c: 'y' => 2 => a quote is opened here
          a: 1 / b: !x%20 / c: 2 => 2 => a leading ! as a tag
          a: 1 / b: !Aa:%8 => 2 => a leading ! as a tag
          a: [x, y / b: 1 / c: 2 => 1 => the [ on this line is not closed
          a: 1 / b: {x: 1 / c: 2 => 2 => the { on this line is not closed
          a: 1 / b: [x => 2 => the [ on this line is not closed
          a: {x: 1 y: 2} => 1 => a comma or a closing bracket is missing
          a: {x: ${X}} => 1 => a value with braces needs quotes
          a: 1 / b 2 /  / c: 3 => 2 => with a colon and then a space
          a: 1 / b:2 / c: 3 => 2 => with a colon and then a space
          - a x /   b: 1 => 1 => with a colon and then a space
          a: {b:2} => 1 => put a space after the colon of "b"
          - a: 1 /     b: 2 => 2 => indented too far
          - a: 1 /  b: 2 => 2 => does not line up
          - a: 1 / b: 2 => 2 => does not line up
          a: /     b: 1 /   c: 2 => 3 => does not line up
          a: 1 / b: x ? y : z => 2 => put the whole value in double quotes
          a: 1 / b: 'x' == y => 2 => more after a closing quote
          a: 1 / b: @x => 2 => starts with a sign
          a: 1 / b: > 3 => 2 => starts with a sign
          a: 1 / b: - x => 2 => start the list on a line of its own
          a: 1 / b: "\\d+" => 2 => use single quotes
          a: 1 / b: "\\x => 2 => use single quotes
          a: 1 / b: "\\UFFFFFFFF" => 2 => use single quotes
          ```yaml / a: 1 / ``` => 1 => remove the ``` lines
          a: 1 / b: *.x => 2 => a value that starts with * needs quotes
          a: 1 / --- / b: 2 => 2 => a second document
          a: 1 / b: x\u0007y => 2 => U+0007
          a: 1 / b: hello #{data.x} => 2 => YAML reads # as the start of a comment
          a: 1 / b: #json(data.x) => 2 => YAML reads # as the start of a comment
          a: 1 / b: \u201cx\u201d => 2 => curly quotes
          a: &a /   b: *a => 2 => refers to what it is part of
          """)
  void aMistakeGetsItsLineAndHowToMendIt(String yaml, int line, String advice) {
    assertThatThrownBy(() -> read(yaml.replace(" / ", "\n")))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("f:" + line + ": ")
        .hasMessageContaining(advice);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[*a%1$d, *a%1$d, *a%1$d]", "{<<: [*a%1$d, *a%1$d, *a%1$d]}"})
  void aliasesCannotMultiplyWithoutEnd(String level) {
    String yaml =
        IntStream.range(0, 25)
            .mapToObj(n -> "a" + (n + 1) + ": &a" + (n + 1) + " " + level.formatted(n))
            .collect(joining("\n", "a0: &a0 {x: 1}\n", ""));

    assertThatThrownBy(() -> read(yaml)).hasMessageContaining("with its aliases written out");
  }

  @Test
  void aThousandSourcesMayShareOneAnchor() {
    String yaml =
        IntStream.range(0, 1000)
            .mapToObj(n -> "s" + n + ": {<<: *base}")
            .collect(joining("\n", "base: &base {type: http}\n", ""));

    assertThat(read(yaml).at("s999", "type").asText()).isEqualTo("http");
  }

  @Test
  void nestingAndSizeAreLimited() {
    String thirtyDeep = "[".repeat(30) + "%s" + "]".repeat(30);

    assertThatThrownBy(() -> read("[".repeat(100_000))).hasMessageContaining("more than 64 deep");
    assertThatThrownBy(
            () ->
                read(
                    "a: &a %1$s\nb: &b %1$s\nc: %1$s"
                        .formatted(thirtyDeep)
                        .formatted("1", "*a", "*b")))
        .hasMessage("f:3: is nested more than 64 deep");
    assertThatThrownBy(() -> read("a: " + "x".repeat(5 << 20))).hasMessage("f: is larger than 4MB");
  }

  private static Json read(String yaml) {
    return new ConfigFile("f", yaml, Map.of()).root().json();
  }

  @Test
  void aNoBreakSpaceIsNamedWhereTheYamlIsValid() {
    Map<String, Setting> values =
        new ConfigFile("f", "a:\n  b:\u00a01\nc: 1\u00a0+ 2", Map.of()).root().entries();

    assertThatThrownBy(() -> values.get("a").entries()).hasMessageContaining("no-break space");
    assertThatThrownBy(() -> values.get("c").expression(List.of("data")))
        .hasMessageContaining("no-break space");
  }
}
