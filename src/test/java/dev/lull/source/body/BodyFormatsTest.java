package dev.lull.source.body;

import static dev.lull.testing.Client.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.lull.support.http.Problem;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BodyFormatsTest {

  private static final String MULTIPART = "multipart/form-data; boundary=b";

  static Stream<Arguments> bodies() {
    return Stream.of(
        arguments("text/plain", "21.5 48 1013", "'21.5 48 1013'"),
        arguments("text/plain", "21.5\n", "21.5"),
        arguments("text/log", "a,b\n1,2", "'a,b\\n1,2'"),
        arguments(BodyFormats.FORM, "Backup done", "'Backup done'"),
        arguments(BodyFormats.FORM, "Backup done, errors=0", "'Backup done, errors=0'"),
        arguments(BodyFormats.FORM, "[INFO] 100% done", "'[INFO] 100% done'"),
        arguments(BodyFormats.FORM, "21.5 48 1013", "'21.5 48 1013'"),
        arguments(BodyFormats.FORM, "a=x y&b&&a=%C3%A9é\n", "{'a':['x y','éé'],'b':''}"),
        arguments(BodyFormats.FORM + "; charset=ISO-8859-1", "a=%E9", "{'a':'é'}"),
        arguments("", "{\"a\":1}\n{\"a\":2}", "{'a':1}, {'a':2}"),
        arguments("application/json", "", "{}"),
        arguments("application/xml", "{\"a\":1}", "{'a':1}"),
        arguments(BodyFormats.FORM, "\n<?xml version='1.0'?><a>1</a>", "{'a':'1'}"),
        arguments(
            "application/atom+xml",
            "\ufeff<feed xmlns='u' xmlns:yt='v'>\n <e id='1'>a &amp; b</e><yt:n/><!-- c --><e><![CDATA[<]]></e>\n</feed>",
            "{'feed':{'e':[{'@id':'1','#text':'a & b'},'<'],'yt:n':''}}"),
        arguments(
            MULTIPART,
            part("name=\"p\"\r\nContent-Type: application/json", "{\"a\": 1}") + "--b--",
            "{'p':{'a':1}}"));
  }

  @ParameterizedTest
  @MethodSource("bodies")
  void aBodyIsWhatItsSenderMeant(String contentType, String body, String values) {
    assertThat(BodyFormats.any(body.getBytes(UTF_8), contentType))
        .hasToString("[" + values.replace('\'', '"') + "]");
  }

  @Test
  void xmlAndPartsAreReadInTheirOwnCharsets() {
    String form = part("name=\"p\"\r\nContent-Type: text/plain; charset=ISO-8859-1", "é") + "--b--";

    assertThat(
            BodyFormats.any(
                "<?xml version='1.0' encoding='ISO-8859-1'?><p>é</p>".getBytes(ISO_8859_1),
                "text/xml"))
        .isEqualTo(BodyFormats.any("<p>é</p>".getBytes(StandardCharsets.UTF_16), "text/xml"))
        .isEqualTo(BodyFormats.any("<p>é</p>".getBytes(ISO_8859_1), "text/xml; charset=latin1"))
        .isEqualTo(BodyFormats.any(form.getBytes(ISO_8859_1), MULTIPART))
        .hasToString(json("[{'p':'é'}]"));
  }

  @Test
  void longXmlComesOutWhole() {
    String words = "é😀 \"quoted\" ".repeat(5000) + "end";
    String xml = "<a>" + " ".repeat(20_000) + words + ("<b>" + words + "</b>").repeat(3) + "\n</a>";

    Json root = BodyFormats.any(xml.getBytes(UTF_8), "text/xml").get(0).at("a");

    assertThat(root.at("#text").asText()).isEqualTo(words);
    assertThat(root.at("b").elements().map(Json::asText)).containsExactly(words, words, words);
  }

  static Stream<Arguments> refused() {
    String names = IntStream.range(0, 2001).mapToObj(n -> "<n" + n + "/>").collect(joining());
    return Stream.of(
        arguments("text/xml", "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "a DOCTYPE is not read"),
        arguments("text/xml", "<a>&e;</a>", "invalid XML at line 1"),
        arguments("text/xml", "<a>\n<b></a>", "invalid XML at line 2"),
        arguments("text/xml", "<a>".repeat(101), "nested more than 100"),
        arguments("text/xml", "<a>" + names, "at most 2000 different names"),
        arguments(BodyFormats.FORM, "a=100%", "each % takes two hex digits"),
        arguments(BodyFormats.FORM, "a=%E9", "must spell UTF-8"),
        arguments(BodyFormats.FORM, "{\"a\":", "invalid JSON"),
        arguments(BodyFormats.FORM, "a=1&".repeat(10_001), "at most 10000 fields"),
        arguments(
            MULTIPART, part("name=\"a\"", "1").repeat(10_001) + "--b--", "at most 10000 fields"),
        arguments(
            MULTIPART,
            part("name=\"p\"\r\nContent-Type: application/json", "{") + "--b--",
            "part \"p\": invalid JSON"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("refused")
  void aBadBodyIsRefusedWithItsCause(String contentType, String body, String cause) {
    assertThatThrownBy(() -> BodyFormats.any(body.getBytes(UTF_8), contentType))
        .isInstanceOfAny(InvalidInputException.class, Problem.class)
        .hasMessageContaining(cause);
  }

  private static String part(String headers, String content) {
    return "--b\r\nContent-Disposition: form-data; " + headers + "\r\n\r\n" + content + "\r\n";
  }

  @Test
  void binaryDataThatIsLabelledAsTextIsRefusedBeforeItGrowsSixfold() {
    assertThat(BodyFormats.any(new byte[1000], "text/plain").get(0).asText()).hasSize(1000);
    assertThatThrownBy(() -> BodyFormats.any(new byte[2 << 20], "text/plain"))
        .hasMessageContaining("full of control characters");
  }

  @Test
  void longJsonLosesOnlyItsWhiteSpace() {
    String member = "\"\\ud83d €\\\\u\":\"\\ud83d\\ude00 \"";
    String body = "{" + (member + " ,\n").repeat(5000) + member + "}";

    assertThat(BodyFormats.any(body.getBytes(UTF_8), "application/json").get(0))
        .hasToString(body.replace(" ,\n", ","));
  }
}
