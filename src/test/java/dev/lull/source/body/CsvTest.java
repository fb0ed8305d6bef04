package dev.lull.source.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lull.source.TrialSource;
import dev.lull.support.json.Json;
import java.util.List;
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
          a,b,c/1,x,2/2,y,3/Total,,5/,, | row 4: it is a row of totals
          a;b;c/1;x;2/;Grand total:;1.234,50 € | row 3: it is a row of totals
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
  void aRowThatOnlyBeginsWithTotalIsData() {
    assertThat(read("name,n\nTotal,1\nShell,2").elements()).hasSize(2);
    assertThat(read("name,seat\nShell,London\nTotal,Paris").elements()).hasSize(2);
    assertThat(read("figure,n\nTotal,1").elements()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"46023", "46023.4166", "20270101"})
  void aSpreadsheetsNumberForADayIsNoTimeIn1970(String day) {
    for (String time : List.of("item.day", "\"#time(item.day, 'yyyy-MM-dd')\"")) {
      TrialSource source =
          TrialSource.of(
              "type: http\nmap: {split: body, event_type: \"'e'\", occurred_at: " + time + "}");

      assertThat(TrialSource.answer(source.post("day\n" + day, "Content-Type: text/csv")))
          .contains("400", day, "spreadsheet");
      assertThat(source.event("day\n1798797600", "Content-Type: text/csv").occurredAt())
          .isAfter("2026-12-31T00:00:00Z");
    }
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
