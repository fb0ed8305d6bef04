package dev.lull.app.cli;

import dev.lull.app.server.Config;
import dev.lull.source.fetch.FetchingSource;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import dev.lull.source.poll.HttpPoll;
import dev.lull.source.poll.ResponseCheck;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Validate the configuration, or try a source or a sink, without a database.")
final class CheckCommand extends Subcommand {

  /** The most bytes that the first line and headers of a saved request or response may have. */
  private static final int MAX_HEAD = 64 << 10;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @ArgGroup(exclusive = false)
  @Nullable OfSource ofSource;

  @ArgGroup(exclusive = false)
  @Nullable OfSink ofSink;

  static final class OfSource {
    @Option(
        names = "--source",
        paramLabel = "NAME",
        required = true,
        description =
            "Print what this source would make of --request or --response. Nothing is stored.")
    String name = "";

    @Option(
        names = "--request",
        paramLabel = "FILE",
        description = "A saved HTTP request, or just its body; - is standard input.")
    @Nullable String request;

    @Option(
        names = "--response",
        paramLabel = "FILE",
        description = "For http_poll: a response as \"curl -i\" prints it, or just its body.")
    @Nullable String response;

    @Option(names = "--header", paramLabel = "'NAME: VALUE'", description = "One more header.")
    List<String> headers = new ArrayList<>();
  }

  static final class OfSink {
    @Option(
        names = "--sink",
        paramLabel = "NAME",
        required = true,
        description =
            "Print what this sink would send for --event, with secrets masked. Nothing is sent.")
    String name = "";

    @Option(
        names = "--event",
        paramLabel = "FILE",
        required = true,
        description = "Events or envelopes as JSON; - is standard input.")
    String file = "";
  }

  @Override
  public void run() {
    ConfigFile file = ConfigFile.read(configPath(), terminal().environment());
    if (ofSource != null && ofSink != null) {
      throw new InvalidInputException("give --source or --sink, not both");
    } else if (ofSource != null) {
      trySource(Config.read(file), ofSource);
    } else if (ofSink != null) {
      new SinkPreview(terminal(), json).print(file, ofSink.name, ofSink.file);
    } else {
      summarize(Config.read(file));
    }
  }

  private void summarize(Config checked) {
    if (json) {
      out()
          .println(
              Json.object("valid", true, "file", checked.origin(), "summary", checked.summary()));
    } else {
      checked.summary().forEach(out()::println);
      out().println(checked.origin() + " is valid");
    }
  }

  private void trySource(Config checked, OfSource asked) {
    if (asked.request != null && asked.response == null) {
      tryRequest(checked, asked, asked.request);
    } else if (asked.response != null && asked.request == null) {
      tryResponse(checked, asked, asked.response);
    } else {
      throw new InvalidInputException("with --source, give either --request or --response");
    }
  }

  private void tryResponse(Config checked, OfSource asked, String file) {
    FetchingSource source = checked.source(asked.name).fetching().orElse(null);
    if (source == null || !(source.fetcher() instanceof HttpPoll poll)) {
      throw new InvalidInputException("only a source of type http_poll reads responses");
    }
    ResponseCheck result =
        ResponseCheck.run(
            source, poll, terminal().read(file, MAX_HEAD + ResponseCheck.MAX_BODY), asked.headers);
    List<Json> events = result.events().stream().map(RequestCheck::toJson).toList();
    String next = result.next().isEmpty() ? null : result.next();
    if (json) {
      out().println(Json.object("events", events, "cursor", result.cursor(), "next", next));
    } else {
      out()
          .printf(
              "Events: %d. Cursor: %s. Next page: %s%n",
              events.size(), result.cursor(), next == null ? "none" : Text.brief(next, 1000));
      events.forEach(out()::println);
    }
  }

  private void tryRequest(Config checked, OfSource asked, String file) {
    Intake intake =
        checked
            .source(asked.name)
            .intake()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "the source \"%s\" takes no requests; to try a poll, give --response"
                            .formatted(asked.name)));
    int maxBody = checked.server().maxBody();
    RequestCheck result =
        RequestCheck.run(intake, terminal().read(file, MAX_HEAD + maxBody), asked.headers, maxBody);
    if (json) {
      out().println(result.toJson());
    } else {
      result.lines().forEach(out()::println);
    }
    if (result.isRefused()) {
      throw new InvalidInputException("the source would refuse this request");
    }
  }
}
