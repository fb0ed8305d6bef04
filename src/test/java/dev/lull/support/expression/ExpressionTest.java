package dev.lull.support.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.Event;
import dev.lull.support.text.InvalidInputException;
import dev.lull.testing.Timeline;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
          data.o.?[key != 'z'] => {"a":1.50}
          data.o.?[value > 1].![key] => ["a"]
          data.o.$[key.length() == 1] => {"a":1.50}
          data.items.![#this.?[key != 'q']] => [{},{},{}]
          {{key: 'a'}, {:}}.?[key != 'a'] => [{}]
          data.o.keySet() => ["z","a"]
          data.o == {a: 1.5, z: 1.0} and data.tags != {'y', 'x'} => true
          data.items.?[q == #root.data.o.z] => [{"q":1}]
          data.items.![q ?: 'none'] => [1,5,"none"]
          {data.tags[-1], data.tags[data.tags.indexOf('z')], data.deviceId[0]} => ["y",null,null]
          {600, 2}.contains(data.price) => true
          data.price between {599, 600} and !(data.no between {0, 1}) => true
          0.1 + 0.2 => 0.3
          {1999 / 100, 1999 / 100.0, 2000 / 100.0, 7 % 4, 2 ^ 10, -data.price} => [19,19.99,20,3,1024,-600.00]
          data.big * 10 => 82025227314455255420
          '%.2f and %s'.formatted(data.ms / 1000000000, entity_id) => "2.00 and door"
          '%03d'.formatted(7) => "007"
          'a,b,,c,,'.split(',') => ["a","b","","c"]
          'a,b,c'.split(',', 2) => ["a","b,c"]
          data.temp.replaceAll('(\\d)', '<$1>').replace('.', '') => "<2><1><5>"
          `#root['data'].on` => true
          `#toJson(data.tags) + #toJson(data.no) + #toJson('a')` => "[\\"x\\",\\"y\\"]null\\"a\\""
          `#json('{"a": [1, 2]}').a[1]` => 2
          `#join(data.items.![q], ', ')` => "1, 5"
          `{#join(data.no, ','), #truncate(data.no, 3), #json(data.no), #time(data.no, 'HH')}` => [null,null,null,null]
          `{#truncate('a😀bc', 2), #truncate('ab', 2), #truncate(data.price, 3)}` => ["a😀","ab","600"]
          `#time('2027-07-01T22:30:00Z', 'EEE d MMM HH:mm', 'Europe/Berlin')` => "Fri 2 Jul 00:30"
          `{#sum({0.1, null, 0.2}), #sum({}), #sum(data.items.![q]), #mean({1, 2}), #mean({})}` => [0.3,0,6,1.5,null]
          `{#min({3, null, 1.5}), #max({'a', 'c', 'b'}), #max({}), #min(data.no)}` => [1.5,"c",null,null]
          `{#distinct({2, 1, null, 2.0, '2'}), #sort({10, null, 9}), #sort(data.tags)[-1]}` => [[2,1,"2"],[9,10],"y"]
          `{#base64('user:pä'), #base64(data.no)}` => ["dXNlcjpww6Q=",null]
          `#time(data.ms, 'yyyy-MM-dd')` => "2033-05-18"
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
          data.x == => a value is missing after an operator
          (data.a > 1 => a closing ) is missing
          data.a.contains('(' => a closing ) is missing
          data['a' == 1 => a closing ] is missing
          data.a > 1) => a ) closes nothing
          data.a == 'x => a closing ' is missing
          data.a data.b => may be missing at "data.b"
          data.items.0 => elements as items[0]
          data.a | data.b => with both characters
          6e => cannot parse
          {1: } => cannot parse
          1e999 => cannot parse
          `#{data.x}` => leave out the #{ }
          data.x.startWith('a') => did you mean "startsWith"
          data.x.substring() => takes 1 to 2 arguments
          `#joyn(data.x, ',')` => did you mean "join"
          entity_id == 42 => entity_id is text and 42 is a number
          !data.state == 'on' => never compare
          data.labels.![name] == 'bug' => contains(x)
          data.state == 'on' or 'off' => 'off' is not a condition
          event_type.length > 3 => a method needs its ( )
          data.x matches '(' => is not a regular expression
          data.x matches data.y => must be fixed text
          `#time(occurred_at, 'YYYY-MM-DD', 'UTC')` => would not print the date
          `#time(occurred_at, 'HH:mm', 'Berlin')` => is not a time zone
          data.deviceId.getClass() == null => unknown method getClass()
          data.tags.add('z') => unknown method add()
          """)
  void isRefusedWhenParsed(String expression, String message) {
    assertThatThrownBy(() -> new Expression(expression, Event.FIELDS))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void whatLooksLikeAnEscapeIsRefusedOutsideARegularExpression() {
    for (String escaping :
        List.of("#join(data.tags, '\\n')", "'a\\tb'", "data.temp.replaceAll(',', '\\r')")) {
      isRefusedWhenParsed(escaping, "double quotes");
    }
    for (String sound :
        List.of(
            "'a\nb' matches 'a\\nb'",
            "'a\nb'.split('\\r?\\n').size() == 2",
            "('C:\\' + 'temp\\x').length() == 9")) {
      assertThat(new Expression(sound, Event.FIELDS).holds(EVENT)).as(sound).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          data.temp > 20 => #number(x)
          `#sum(data.tags)` => #number(x)
          `#sort({1, 'a'})` => cannot order
          `#max(data.temp)` => expected a list
          data.deviceId => not true or false
          data.temp * 2 > 1 => #number(x)
          data.tags.length > 1 => write size()
          data.o.?[name != 'z'].isEmpty() => only "key" and "value"
          data.items.?[key != 'q'].isEmpty() => a list whose elements have none
          data.temp.?[true].isEmpty() => expected a list or an object, not text
          data.items.?[q == data.o.z].isEmpty() => write #root.data
          data.tags matches '.*x.*' => not a list
          data.tags.trim() == '' => a list has no method trim()
          `#json(data.deviceId).ok` => invalid JSON
          data.price / 0 > 1 => division by zero
          """)
  void failsWithAReason(String expression, String message) {
    assertThatThrownBy(() -> new Expression(expression, Event.FIELDS).holds(EVENT))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aSourceIsNotItsName() {
    assertThatThrownBy(() -> new Expression("source == 'github'", Envelope.FIELDS))
        .hasMessageContaining("source.name");
    assertThatThrownBy(() -> new Expression("source.nmae", Envelope.FIELDS))
        .hasMessageContaining("did you mean \"name\"");
  }

  @Test
  void aHeaderIsSelectedInAnyCase() {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(Map.of("X-Email", "a@b", "Host", "h"));

    assertThat(
            new Expression("headers.?[key != 'x-email']", List.of("headers"))
                .evaluate(name -> headers))
        .hasToString("{\"Host\":\"h\"}");
  }

  @Test
  void aCallerAddsFunctionsThatSeeTheScope() {
    Vocabulary vocabulary =
        Vocabulary.of(Event.FIELDS)
            .with("tag", 1, (scope, arguments) -> scope.get("event_id") + "/" + arguments.get(0));

    assertThat(new Expression("#tag(data.tags[0]).toUpperCase()", vocabulary).text(EVENT))
        .isEqualTo("E1/X");
  }

  @Test
  void tellsAMissingFieldFromANullOne() {
    assertThat(
            Stream.of("data.n", "data['n']", "data.no", "data.no.x", "data['no']")
                .map(path -> new Expression(path, Event.FIELDS).missesField(EVENT)))
        .containsExactly(false, false, true, true, true);
  }
}
