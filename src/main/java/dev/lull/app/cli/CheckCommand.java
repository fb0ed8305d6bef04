package dev.lull.app.cli;

import dev.lull.app.server.Config;
import dev.lull.source.http.Intake;
import dev.lull.source.http.RequestCheck;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.json.Json;
import dev.lull.support.text.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Validate the configuration, or try a source or a sink, without a database.")
final class CheckCommand extends Subcommand {

  /** The most bytes that a saved request's first line and headers may have. */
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
        description = "Print what this source would make of --request. Nothing is stored.")
    String name = "";

    @Option(
        names = "--request",
        paramLabel = "FILE",
        required = true,
        description = "A saved HTTP request, or just its body; - is standard input.")
    String file = "";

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
      tryRequest(Config.read(file), ofSource);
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

  private void tryRequest(Config checked, OfSource asked) {
    Intake intake =
        checked
            .source(asked.name)
            .intake()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "the source \"" + asked.name + "\" takes no requests"));
    int maxBody = checked.server().maxBody();
    RequestCheck result =
        RequestCheck.run(
            intake, terminal().read(asked.file, MAX_HEAD + maxBody), asked.headers, maxBody);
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
