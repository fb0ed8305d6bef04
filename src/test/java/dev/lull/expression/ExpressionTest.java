package dev.lull.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.event.Event;
import dev.lull.testing.Timeline;
import dev.lull.text.InvalidInputException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {

  private static final Event EVENT =
      Timeline.event(
          "e1",
          "door",
          0,
          "{'deviceId':'d1','a-b':2,'n':null,'temp':'21.5','price':600.00,'big':8202522731445525542,'ms':2000000000,"
              + "'on':true,'huge':1e999999999,'tags':['x','y'],'items':[{'q':1},{'q':5},{}],'o':{'z':1,'a':1.50}}");

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          data.deviceId => "d1"
          `#input.deviceId` => "d1"
          `#root.entity_id` => "door"
          data['a-b'] + 1 => 3
          event_type == 'e' and entity_id != 'x' => true
          data.no.such.field => null
          data.no + ':' + entity_id => null
          entity_id + ':' + data.price + 1 => "door:600.001"
          data.price + 0.5 => 600.50
          data.deviceId.deeper => null
          data.no['x'][3].y => null
          data.tags[1] => "y"
          data.tags[7] => null
          data.no > 1 or data.no < 1 or data.no >= 1 or data.no <= 1 or 1 >= data.n => false
          data.price >= 600 and data.price == 600 and data.price < 600.5 => true
          data.temp == 21.5 => false
          `#number(data.temp) > 21` => true
          `#number(data.deviceId)` => null
          data.price => 600.00
          data.big - 1 => 8202522731445525541
          data.ms * 1000 => 2000000000000
          data.huge > 1 => true
          data.o => {"z":1,"a":1.50}
          data.deviceId.toUpperCase().substring(0, 1) => "D"
          data.no.startsWith('x') => null
          data.no matches 'a.*' => false
          data.deviceId matches 'd\\d' => true
          !data.no and data.on => true
          data.no ? 'it''s' : (data.n ?: -1) => -1
          data.tags.contains('x') and {1, 2}.contains(data['a-b']) => true
          data.items.?[q > 2].![q] => [5]
          data.items.^[q == null] => {}
          data.deviceId.split('1')[0] => "d"
          {id: entity_id, 'n': data.tags.size()} => {"id":"door","n":2}
          data.deviceId.class => null
          """)
  void evaluates(String expression, String json) {
    assertThat(new Expression(expression, Event.FIELDS).evaluate(EVENT)).hasToString(json);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          T(java.lang.System).exit(1) => not allowed
          new java.io.File('x') => not allowed
          @bean => not allowed
          data.x = 1 => compare with ==
          data.x++ => not allowed
          dat.x => did you mean "data"
          `#inpt.x` => there are #input
          data.x == => cannot parse
          data.deviceId.getClass() == null => unknown method getClass()
          data.tags.add('z') => unknown method add()
          """)
  void isRefusedWhenParsed(String expression, String message) {
    assertThatThrownBy(() -> new Expression(expression, Event.FIELDS))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          data.temp > 20 => #number(x)
          data.deviceId => not true or false
          """)
  void failsWithAReason(String expression, String message) {
    assertThatThrownBy(() -> new Expression(expression, Event.FIELDS).holds(EVENT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void tellsAMissingFieldFromANullOne() {
    assertThat(
            Stream.of("data.n", "data['n']", "data.no", "data.no.x", "data['no']")
                .map(path -> new Expression(path, Event.FIELDS).missesField(EVENT)))
        .containsExactly(false, false, true, true, true);
  }
}
