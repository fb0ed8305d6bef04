package dev.lull.stream.partition;

import static dev.lull.testing.Client.each;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;

/** State that users have in their topics must open in every later release. */
class StoredFormatTest {

  private static final String RULES =
      """
      coalesce: [
        {match: note, strategy: batch, window: 60, aggregation: collect, unique_by: data.n},
        {match: door, strategy: debounce, window: 1, key: entity_id, value: data}]""";

  /**
   * The file has a partition, a store, a key and a value on each line, and must never change. It
   * was written 3 seconds in: door "front" had settled on "open" by event d, a window held notes a
   * and b, and of two more the later had overtaken the earlier, which is the file's last message.
   */
  @Test
  void formatOneOpens() throws Exception {
    SteppedStream stream = open("format-1.txt", RULES);

    stream.send(
        "{'event_id':'a','event_type':'other'}",
        "{'event_type':'door','entity_id':'front','data':'open'}");

    assertThat(each(stream.at(60).released(), "data"))
        .containsExactly("[{\"n\":1,\"v\":\"e\"},{\"n\":2,\"v\":\"b\"}]");
    assertThat(stream.released().get(0).at("meta", "coalesced_count").asLong()).isEqualTo(4);
  }

  /**
   * Release 0.2.0 wrote this file 16 seconds in, after an outage from second 4 to second 14. Each
   * rule had one window from second 0, and the door's quiet period was 20 seconds.
   */
  @Test
  void formatOneKeepsItsOutageAndItsWindowsThroughAnother() throws Exception {
    String rules =
        """
        coalesce: [
          {match: door, strategy: debounce, window: '#{data.w}', key: entity_id, value: data.v},
          {match: lamp, strategy: debounce, window: 30, key: entity_id, value: data.v},
          {match: doc, strategy: debounce, window: 30, aggregation: merge, time: event},
          {match: file, strategy: batch, window: 200, key: data.path}]""";
    SteppedStream stream = open("format-1-outage.txt", rules);

    stream.downUntil(116).at(200);

    assertThat(stream.released())
        .map(out -> out.at("created_at").asText().substring(14) + " " + out.at("data"))
        .containsExactly(
            "02:10Z {\"v\":1,\"w\":20}",
            "02:20Z {\"x\":1,\"y\":2}",
            "02:26Z {\"v\":1}",
            "03:20Z {\"path\":\"/a\"}");
    assertThat(stream.messages()).as("announcements of an edit").isZero();
  }

  private static SteppedStream open(String file, String rules) throws Exception {
    SteppedStream stream = new SteppedStream(2, 1, rules, "");
    List<String[]> lines =
        Files.readAllLines(Path.of("src/test/resources/stream", file)).stream()
            .map(line -> line.split(" ", -1))
            .toList();
    HexFormat hex = HexFormat.of();
    for (String[] row : lines) {
      if (!row[1].equals("message")) {
        stream
            .tasks
            .get(Integer.parseInt(row[0]))
            .stores
            .get(row[1])
            .put(Bytes.wrap(hex.parseHex(row[2])), hex.parseHex(row[3]));
      }
    }
    stream.restart(rules, "");
    for (String[] row : lines) {
      if (row[1].equals("message")) {
        stream.downUntil(3).tasks.get(Integer.parseInt(row[0])).receive(hex.parseHex(row[3]));
      }
    }
    return stream;
  }
}
