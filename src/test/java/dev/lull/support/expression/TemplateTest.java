package dev.lull.support.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {

  private static final Json ENVELOPE =
      JsonReader.parse(
          """
          {"id": 7, "entity_id": "d1",
           "data": {"id": 5, "n": 600.00, "a-b": "x", "list": [{"text": "one"}, {"text": "two"}, {}]}}
          """);
  private static final Vocabulary LIST = Vocabulary.ofList(Envelope.FIELDS);

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          `#root.data.n` => 600.00
          `#root.data.missing` => null
          `#root.data.a-b` => "x"
          $root.entity_id => "\\"d1\\""
          $root.data.list.0 => "{\\"text\\":\\"one\\"}"
          Paid #root.data.n for #root.data.a-b#root.data.missing. => "Paid 600.00 for x."
          to #root.data.id-backup => "to 5-backup"
          to #root.data.a-b-backup.tar, #root.entity_id-1 => "to x-backup.tar, d1-1"
          is $root.data.missing => "is null"
          `#root.data.list.*.text` => "one\\ntwo"
          /tmp/#root.entity_id.json => "/tmp/d1.json"
          $rooted #roots # {x} => "$rooted #roots # {x}"
          `#{data.n}` => 600.00
          `#{root.data.list[0]}` => {"text":"one"}
          `#{ {id: id, brace: '}'} }` => {"id":7,"brace":"}"}
          `#{id}#{data.missing}` => "7"
          `#{#toJson(root) == #toJson(#root)} #{root.size()}` => "true 3"
          `#{'#{'}#{'#root'}` => "#{#root"
          `#{data.list.size()} new: #{#join(data.list.![text ?: 'untitled'], ', ')}` => "3 new: one, two, untitled"
          """)
  void fillsIn(String template, String json) {
    assertThat(new Template(template, Vocabulary.of(Envelope.FIELDS)).value(Scope.of(ENVELOPE)))
        .hasToString(json);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          `#root.dta.x` => did you mean "data"
          `#{root.dta.x}` => did you mean "data"
          `#root.source.nmae` => did you mean "name"
          `#root.data.l[0]` => #{data.items[0]}
          `#input.x` => starts at #root
          a #{data.x => is not closed
          a #{data['x} => is not closed
          a #{} => is empty
          `#{T(java.lang.System).exit(1)}` => not allowed
          """)
  void isRefused(String template, String message) {
    assertThatThrownBy(() -> new Template(template, Vocabulary.of(Envelope.FIELDS)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aListIsReachedThroughRoot() {
    Scope two = Scope.of(Json.of(List.of(ENVELOPE, ENVELOPE)));

    assertThat(new Template("#root.1.id.json #root.*.data.id #{root.![data.n]}", LIST).text(two))
        .isEqualTo("7.json 5\n5 [600.00,600.00]");
    for (String single : List.of("#root.data.n", "#{data.n}", "#{root.data}")) {
      assertThatThrownBy(() -> new Template(single, LIST)).hasMessageContaining("root is a list");
    }
    for (String misspelt : List.of("#root.*.dta", "#{root.![dta.n]}", "#{root[0].dta}")) {
      assertThatThrownBy(() -> new Template(misspelt, LIST)).hasMessageContaining("did you mean");
    }
  }

  @Test
  void bytesAreSplicedInUntouched() {
    byte[] raw = {(byte) 0xff, 0};
    Template signed = new Template("v0:#{time}:#{raw}", Vocabulary.of(List.of("time", "raw")));

    assertThat(signed.bytes(Map.of("time", 1, "raw", raw)::get))
        .containsExactly(
            new byte[] {'v', '0', ':'}, new byte[] {'1'}, new byte[] {':'}, raw, new byte[0]);
  }
}
