package dev.lull.app.cli;

import dev.lull.app.server.Config;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.postgres.PostgresFetcher;
import dev.lull.support.expression.Escape;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Have a source that fetches poll now, start it afresh, or print the SQL that a postgres source needs.")
final class SourceCommand extends ClientCommand {

  enum Action {
    POLL,
    RESET,
    SETUP
  }

  @Parameters(index = "0", paramLabel = "poll|reset|setup")
  Action action = Action.POLL;

  @Parameters(index = "1", paramLabel = "NAME")
  String source = "";

  @Override
  void run(AdminClient gateway) {
    if (action == Action.SETUP) {
      printSetup();
      return;
    }
    String path = "/api/sources/" + Escape.URL.apply(source) + "/" + Text.word(action);
    Json answer = gateway.post(path, Json.EMPTY_OBJECT);
    report(
        answer,
        action == Action.POLL
            ? "Asked " + source + " to poll now; \"lull status\" shows how it went."
            : "Reset %s; it starts as on its first run. An event whose id came within dedupe_window is still a duplicate; \"lull replay\" delivers such events again. %s"
                .formatted(source, answer.at("note").asText())
                .strip());
  }

  /** Needs only the configuration file, and neither a gateway nor the source's database. */
  private void printSetup() {
    Optional<Fetcher> fetcher =
        Config.read(configFile()).source(source).fetching().map(FetchingSource::fetcher);
    if (!(fetcher.orElse(null) instanceof PostgresFetcher postgres)) {
      throw new InvalidInputException("only a source of type postgres needs a set-up");
    }
    report(Json.object("sql", postgres.setupSql()), postgres.setupSql().strip());
  }
}
