package dev.lull.source.google.drive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.json.Json;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextDiffTest {

  private final TextDiff diff = new TextDiff(3, 5);

  @Test
  void lineEndingsAndTrailingSpaceAreNoChange() {
    assertThat(diff.between("a\nb\n\nc", "a  \r\nb\r\n \r\n\r\nc\r\n").isNull()).isTrue();
  }

  @Test
  void showsChangesInOrderAndCountsThoseItDoesNotShow() {
    Json changes = diff.between("a\n\nb\n\nc\n\nd\n\ne", "new\n\na\n\nB\n\nB2\n\nc\n\ne");

    assertThat(changes.toString().replace('"', '\''))
        .isEqualTo(
            "{'totalChangedSections':4,'changes':[{'before':null,'after':'new'},{'before':'b','after':'B'},"
                + "{'before':null,'after':'B2'}],'addedCharCount':8,'removedCharCount':2}");
  }

  @Test
  void cutsBetweenCharacters() {
    Json change = diff.between("", "😀".repeat(6));

    assertThat(change.at("changes").elements().findFirst().orElseThrow().at("after").asText())
        .isEqualTo("😀".repeat(5) + " (truncated)");
    assertThat(change.at("addedCharCount").asLong()).isEqualTo(6);
  }

  @Test
  void aRewriteOfALongTextCountsAsOneReplacement() {
    Json change =
        diff.between(
            "top\n\n" + paragraphs("a") + "\n\nend", "top\n\n" + paragraphs("b") + "\n\nend");

    assertThat(change.at("totalChangedSections").asLong()).isEqualTo(50_000);
  }

  private static String paragraphs(String word) {
    return IntStream.range(0, 50_000).mapToObj(number -> word + number).collect(joining("\n\n"));
  }
}
