package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Print events as they are released. With --json, one envelope a line.")
final class TailCommand extends ClientCommand {

  @Mixin EventFilter filter = new EventFilter();

  @Option(
      names = "--after",
      paramLabel = "ID",
      description = "Start after this event, instead of now.")
  @Nullable Long after;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "Stop after this many.")
  long limit = Long.MAX_VALUE;

  @Override
  void run(AdminClient gateway) {
    String path =
        AdminClient.path("/api/stream", "event_type", filter.type, "last_event_id", after);
    try (BufferedReader stream =
        new BufferedReader(new InputStreamReader(gateway.open("GET", path, null), UTF_8))) {
      String kind = "";
      // checkError flushes, and notices when the reader of a pipe has gone.
      while (limit > 0 && !out().checkError()) {
        String line = stream.readLine();
        if (line == null) {
          throw new EOFException("it ended the stream");
        } else if (line.startsWith("event: ")) {
          kind = line.substring("event: ".length());
        } else if (line.startsWith("data: ")) {
          take(kind, line.substring("data: ".length()));
        }
      }
    } catch (IOException e) {
      throw gateway.unreachable(e);
    }
  }

  private void take(String kind, String data) {
    Json event = Json.trusted(data);
    if (kind.equals("gap")) {
      terminal().err().println("Gap: " + data);
    } else if (kind.equals("busy")) {
      throw new InvalidInputException(Text.brief(data, 300));
    } else if (kind.equals("message")
        && fits(filter.source, event.at("source", "name"))
        && fits(filter.entity, event.at("entity_id"))) {
      limit--;
      report(
          event,
          Arrays.stream(EventsCommand.columns())
              .map(column -> Text.brief(Json.of(column.cell().apply(event)).asText(), 120))
              .collect(joining("  ")));
    }
  }

  private static boolean fits(@Nullable String wanted, Json value) {
    return wanted == null || wanted.equals(value.asText());
  }
}
