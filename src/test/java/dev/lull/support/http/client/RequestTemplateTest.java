package dev.lull.support.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.rules.event.Envelope;
import dev.lull.support.config.ConfigException;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.expression.Expression.Scope;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.testing.Hostile;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Element;

class RequestTemplateTest {

  @Test
  void aLongBodyIsEncodedLikeAShortOne() {
    String text = "a".repeat(1 << 20) + "\u00e9\u20ac\ud83d\ude00\ud83d.\ude00\ud83d";

    assertThat(RequestTemplate.utf8(text)).isEqualTo(text.getBytes(UTF_8));
  }

  @Test
  void aValueStaysInItsSegmentAndParameter() {
    RequestTemplate template = read("url: 'https://api.test/é/#{entity_id}/x?a=#{entity_id}&b=1'");

    for (String value : Hostile.texts(3000)) {
      if (List.of("", ".", "..").contains(value)) {
        continue;
      }
      URI url = template.fill(scope(value)).url().normalize();
      assertThat(Origin.of(url)).hasToString("https://api.test");
      assertThat(url.getRawFragment()).isNull();
      assertThat(decoded(url.getRawPath(), "/")).containsExactly("", "é", value, "x");
      assertThat(decoded(url.getRawQuery(), "[&=]")).containsExactly("a", value, "b", "1");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/items/#{entity_id}, ..",
    "/items/#{entity_id}/x, .",
    "/items/#{entity_id}, ''",
    "/items/#{data.missing}?a=1, x",
    "/items/#{entity_id}#{entity_id}/x, .",
    "/items/.#{entity_id}/x, .",
    "/items/#{entity_id};v=1, ..",
    "/#{entity_id}/other.test, ''"
  })
  void aSegmentThatWouldNameAnotherPathFailsTheEvent(String path, String value) {
    RequestTemplate template = read("url: 'http://api.test" + path + "'");

    assertThatThrownBy(() -> template.fill(scope(value)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageMatching("url: segment \\d of the path would be .*");
  }

  @Test
  void aValueStaysInItsHeader() {
    RequestTemplate template = read("url: http://h, headers: {X-Name: '<#{entity_id}>'}");

    for (String value : Hostile.texts(3000)) {
      assertThat(template.fill(scope(value)).headers().get("X-Name")).matches("(?s)<\\P{Cc}*>");
    }
    assertThat(template.fill(scope("a\r\nB: é")).headers()).containsEntry("x-name", "<a  B: é>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{a: '#{entity_id}', b: 1}", "'a=#root.entity_id&b=1'"})
  void aValueStaysInItsFormField(String payload) {
    RequestTemplate template = read("url: http://h, format: form, payload: " + payload);

    for (String value : Hostile.texts(3000)) {
      assertThat(decoded(body(template.fill(scope(value))), "[&=]"))
          .containsExactly("a", value, "b", "1");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{a: {b: '#{entity_id}'}}",
        "\"<a x='#{entity_id}' y=\\\"#{entity_id}\\\"><b>#{entity_id}</b></a>\""
      })
  void aValueStaysInItsXmlElement(String payload) throws Exception {
    RequestTemplate template =
        read("url: http://h, headers: {Content-Type: application/xml}, payload: " + payload);
    DocumentBuilder parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();

    for (String value : Hostile.texts(1000)) {
      Element root =
          parser
              .parse(new ByteArrayInputStream(template.fill(scope(value)).body()))
              .getDocumentElement();
      String expected = value.replaceAll("[\\x00-\\x08]", "\ufffd");
      assertThat(root.getElementsByTagName("*").getLength()).isOne();
      assertThat(root.getTextContent()).isEqualTo(expected);
      if (root.hasAttributes()) {
        assertThat(root.getAttributes().getLength()).isEqualTo(2);
        assertThat(List.of(root.getAttribute("x"), root.getAttribute("y"))).containsOnly(expected);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          method: put => PUT application/json {"entity_id":"a&b","data":{"l":[1,2]}}
          method: DELETE => DELETE null
          method: GET, headers: {Content-Type: text/xml} => GET null
          method: DELETE, payload: {n: 1} => DELETE application/json {"n":1}
          method: "#{data.l[0] == 1 ? 'DELETE' : 'PUT'}", payload: '#{data.none}' => DELETE null
          payload: '#root.data.none' => POST application/json null
          payload: 'Hi #{entity_id}' => POST application/json "Hi a&b"
          payload: 'Hi #{entity_id}', format: text => POST text/plain; charset=utf-8 Hi a&b
          payload: 'Hi #{entity_id}', headers: {content-type: application/graphql} => POST application/graphql Hi a&b
          payload: '<p>#{entity_id}</p>', headers: {Content-Type: text/html} => POST text/html <p>a&amp;b</p>
          payload: {a: {b: [1, '#{data}'], c: }}, headers: {Content-Type: text/xml} => POST text/xml <a><b>1</b><b>{&quot;l&quot;:[1,2]}</b><c></c></a>
          payload: '#{data.l}', format: ndjson => POST application/x-ndjson 1|2|
          headers: {Content-Type: application/x-ndjson} => POST application/x-ndjson {"entity_id":"a&b","data":{"l":[1,2]}}|
          payload: {to: '#{data.l}', o: {a: 1}}, headers: {Content-Type: application/x-www-form-urlencoded} => POST application/x-www-form-urlencoded to=1&to=2&o=%7B%22a%22%3A1%7D
          payload: '#{data}', format: form => POST application/x-www-form-urlencoded l=1&l=2
          """)
  void theBodyIsWhatItsHeaderSays(String settings, String expected) {
    Request request = read("url: http://h, " + settings).fill(scope("a&b"));

    String sent =
        request.method() + " " + request.headers().get("Content-Type") + " " + body(request);
    assertThat(sent.replace('\n', '|').strip()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"key, a2V5Og==", "u:p%40ss, dTpwQHNz", ":p, OnA="})
  void aLoginInTheUrlIsSentAsBasic(String login, String encoded) {
    assertThat(read("url: 'http://" + login + "@my_host:81/'").fill(scope("")).headers())
        .containsEntry("Authorization", "Basic " + encoded);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
          url: '#{data.url}' => url: the scheme, host and port must be fixed
          url: 'http://#{entity_id}.test/' => url: the scheme, host and port must be fixed
          url: 'http://api.test#{entity_id}' => url: the scheme, host and port must be fixed
          url: 'http://api.test:#root.id/' => url: the scheme, host and port must be fixed
          url: 'http://h/a#b#{id}' => url: what follows a #
          url: 'http://h/%2#{id}' => url: expected a URL
          url: 'http://h:99999/' => url: the host or the port
          url: 'http://h/#{dta.x}' => did you mean "data"
          url: http://h, method: PTU => method: expected one of
          url: http://h, headers: {Host: '#{entity_id}'} => headers.Host: must be fixed text
          url: http://h, headers: {Content-Length: 1} => is not a header that can be set
          url: http://h, headers: {a: 1, A: 2} => is repeated
          url: http://h, headers: {Content-Type: 'text/plain; charset=latin1'} => in UTF-8
          url: http://h, headers: {Content-Type: application/xml} => needs a payload
          url: http://h, headers: {Content-Type: application/json}, format: form => calls for json
          url: http://h, format: form, payload: [1] => a form needs names and values
          url: http://h, payload: {'#{id}': 1} => not in names
          url: http://h, headers: {Content-Type: text/xml}, payload: {a: 1, b: 2} => one outermost element
          url: http://h, headers: {Content-Type: text/xml}, payload: '<#{id}/>' => an element's text
          url: http://h, headers: {Content-Type: text/xml}, payload: '<a b=#{id}/>' => an element's text
          url: http://h, headers: {Content-Type: text/xml}, payload: '<a><![CDATA[#{id}]]></a>' => no CDATA
          url: 'http://u@h', oauth2: {} => would replace the login
          """)
  void whatCannotWorkIsRefusedWithItsLine(String settings, String message) {
    assertThatThrownBy(() -> read(settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("test:1: ")
        .hasMessageContaining(message);
  }

  private static RequestTemplate read(String settings) {
    return new RequestTemplate(
        new ConfigFile("test", "{" + settings + "}", Map.of()).root().section(),
        Vocabulary.of(Envelope.FIELDS),
        "POST");
  }

  private static Scope scope(String entity) {
    return Scope.of(Json.object("entity_id", entity, "data", Map.of("l", List.of(1, 2))));
  }

  private static String body(Request request) {
    return new String(request.body(), UTF_8);
  }

  private static List<String> decoded(String text, String separator) {
    return Arrays.stream(text.split(separator, -1))
        .map(part -> URLDecoder.decode(part, UTF_8))
        .toList();
  }
}
