package dev.lull.source;

import static dev.lull.testing.Client.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DropAndRedactTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          data.email | {'email':1,'n':1.10,'email':2} | {'n':1.10}
          data.email | {'e\\u006dail':1} | {}
          data.items.*.card | {'items':[{'card':1,'n':1},2,[{'card':3}]]} | {'items':[{'n':1},2,[{}]]}
          data.items[*].card | {'items':{'a':{'card':1}}} | {'items':{'a':{}}}
          data.items.card | {'items':[{'card':1},{'card':2}]} | {'items':[{},{}]}
          data.items.0 | {'items':[1,2]} | {'items':[2]}
          data['a.b'] | {'a.b':1,'a':{'b':2}} | {'a':{'b':2}}
          data.deal.email | {'deal[email]':1,'deal[id]':2,'dealer[email]':3} | {'deal[id]':2,'dealer[email]':3}
          data.deal | {'deal[email]':1,'deal[]':2,'deals':3} | {'deals':3}
          data.items.card | {'items[0][card]':1,'items[][card]':2,'items[0][n]':3} | {'items[0][n]':3}
          data.items.*.card | {'items[a][card]':1,'items[0]':{'card':2}} | {'items[0]':{}}
          data['deal[email]'] | {'deal[email]':1} | {}
          data.user.email | {'user.email':1,'user.id':2} | {'user.id':2}
          data.email.host | {'email':'text'} | {'email':'text'}
          """)
  void redactRemovesWhatItsPathNamesAndNothingElse(String path, String data, String left) {
    Event event =
        TrialSource.of("type: http\nredact: [\"" + path + "\", meta.ip]")
            .event(json("{'event_type':'e','ip':1,'v':2,'data':%s}", data.replace('\'', '"')));

    assertThat(event.data()).hasToString(json(left));
    assertThat(event.meta()).hasToString(json("{'v':2}"));
  }

  @Test
  void metaIsAlsoRedactedInAnEventThatIsItsOwnData() {
    Event event =
        TrialSource.of("type: http\nredact: meta.ip")
            .event(json("{'event_type':'login','ip':'1.2.3.4','meta':{'ip':'1.2.3.4'}}"));

    assertThat(event.toString()).doesNotContain("1.2.3.4");
  }

  @Test
  void dropWhenSeesWhatIsThenRedactedAndItsErrorsDoNotQuoteThat() {
    TrialSource source = TrialSource.of("type: http\nredact: data.drop\ndrop_when: data.drop");

    List<Incoming> events =
        source
            .post(
                Stream.of("true", "false", "'alice'")
                    .map(value -> json("{'event_type':'e','data':{'drop':" + value + "}}"))
                    .collect(joining()))
            .events();

    assertThat(events).map(Incoming::dropped).containsExactly(true, false, false);
    assertThat(events.get(2).rejection()).startsWith("drop_when: ");
    assertThat(events.toString()).doesNotContain("alice");
  }

  @Test
  void aPathCountsAsRedactedIfAnythingAtAboveOrBelowItIs() {
    DropAndRedact dropAndRedact =
        TrialSource.of("type: http\nredact: data.owners.*.email").intake().dropAndRedact();

    assertThat(Stream.of("data", "data.owners", "data.owners.0.email.host"))
        .allMatch(dropAndRedact::redacts);
    assertThat(Stream.of("meta", "data.name", "data.owners.0.name"))
        .noneMatch(dropAndRedact::redacts);
  }
}
