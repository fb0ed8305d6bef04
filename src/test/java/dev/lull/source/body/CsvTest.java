package dev.lull.source.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.support.json.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n007,\"a, b\"\n2,\n",
        "\ufeffid,name\r\n007,\"a, b\"\r\n2,",
        "id,name\r007,\"a, b\"\r2,\r",
        "id;name\n007;a, b\n2;\n",
        "sep=;\nid;name\n007;a, b\n2;\n",
        "id\tname\n007\ta, b\n2\t\n",
        "\n,,\n,id,name,\n,007,\"a, b\",\n\n,,,\n,2,,\n",
        "\"id\", \"name\"\n 007 , \"a, b\"\n2, \"\"\n"
      })
  void aFileAsSpreadsheetsSaveItGivesTheSameRows(String text) {
    assertThat(read(text))
        .hasToString("[{\"id\":\"007\",\"name\":\"a, b\"},{\"id\":\"2\",\"name\":\"\"}]");
  }

  @Test
  void quotesKeepLineBreaksAndQuotesAndAHeaderAloneIsAnEmptyList() {
    assertThat(read("a\n\" x\n\"\"y\"\"\"")).hasToString("[{\"a\":\" x\\n\\\"y\\\"\"}]");
    assertThat(read("a,b\n")).hasToString("[]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Report,,/a,b,c/1,2,3 | row 2: it has 3 values, but the first row names 1
          a,b/1,2/Total | row 3: it has 1 values
          a,b/1,2,3 | row 2: it has 3 values
          a,,b/1,2,3 | row 2: column 2 has a value but no name
          a,a/1,2 | row 1: two columns are named "a"
          a,b/1,"2 | row 2: Missing closing quote
          """)
  void whatIsAmbiguousIsRefusedByItsRow(String lines, String error) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n')))
        .hasMessageContaining("invalid CSV at " + error);
  }

  @Test
  void aLongNameCannotMakeMuchOfLittle() {
    assertThatThrownBy(() -> read("n".repeat(10_000) + "\n1".repeat(10_000)))
        .hasMessageContaining("send fewer rows");
  }

  private static Json read(String text) {
    return BodyFormats.any(text.getBytes(UTF_8), "text/csv").get(0);
  }
}
