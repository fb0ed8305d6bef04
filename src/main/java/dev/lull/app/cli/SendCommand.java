package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Send events in Lull's own format to a source of any type, under the admin token.")
final class SendCommand extends ClientCommand {

  /** The largest value that server.max_body allows. */
  private static final int MAX_BYTES = 256 << 20;

  @Option(
      names = "--source",
      required = true,
      paramLabel = "NAME",
      description = "Whose rules take the events.")
  String source = "";

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Send one event of this type, instead of a file.")
  @Nullable String type;

  @Option(names = "--entity", paramLabel = "ID", description = "Its entity_id.")
  @Nullable String entity;

  @Option(names = "--id", paramLabel = "ID", description = "Its event_id.")
  @Nullable String id;

  @Option(names = "--data", paramLabel = "JSON", description = "Its data. Default: {}.")
  String data = "{}";

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "An event, an array or NDJSON; - is standard input.")
  @Nullable String file;

  @Override
  void run(AdminClient gateway) {
    Json receipt =
        gateway.call("POST", "/api/sources/" + Escape.URL.apply(source) + "/events", body());
    List<Json> rejected = receipt.at("rejected").elements().toList();
    StringJoiner words = new StringJoiner("\n");
    words.add(
        "Accepted %s, duplicates %s, rejected %d."
            .formatted(receipt.at("accepted"), receipt.at("duplicates"), rejected.size()));
    rejected.forEach(
        event ->
            words.add(
                "Event "
                    + event.at("index")
                    + ": "
                    + Text.brief(event.at("reason").asText(), 300)));
    receipt.at("notes").elements().forEach(note -> words.add("Note: " + note.asText()));
    report(receipt, words.toString());
  }

  private byte[] body() {
    if (file == null && type != null) {
      try {
        Json event =
            Json.object(
                "event_type",
                type,
                "entity_id",
                entity,
                "event_id",
                id,
                "occurred_at",
                Instant.now(),
                "data",
                JsonReader.parse(data));
        return event.toString().getBytes(UTF_8);
      } catch (InvalidInputException e) {
        throw e.at("--data");
      }
    }
    if (file == null || type != null) {
      throw new InvalidInputException("give either --type or a file");
    }
    if (entity != null || id != null || !data.equals("{}")) {
      throw new InvalidInputException("--entity, --id and --data go with --type, not with a file");
    }
    return terminal().read(file, MAX_BYTES);
  }
}
