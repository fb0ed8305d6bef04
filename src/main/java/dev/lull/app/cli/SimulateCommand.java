package dev.lull.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.app.server.Config;
import dev.lull.rules.coalesce.Outcome;
import dev.lull.rules.coalesce.Trace;
import dev.lull.rules.event.Envelope;
import dev.lull.source.Recording;
import dev.lull.source.stage.SimulatedSources;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Replay recorded events through a source's rules, watches and stages, with no database and no waiting.")
final class SimulateCommand extends Subcommand {

  @Option(
      names = "--source",
      required = true,
      paramLabel = "NAME",
      description = "Whose rules to use.")
  String source = "";

  @Option(
      names = "--timeline",
      description = "Draw each key's input and output, instead of printing envelopes.")
  boolean timeline;

  @Option(names = "--keys", paramLabel = "N", description = "How many keys to draw. Default: 50.")
  int keys = 50;

  @Option(
      names = "--json",
      description = "With --timeline, print what it would draw. Envelopes are always JSON.")
  boolean json;

  @Parameters(
      paramLabel = "FILE",
      description = "Events with occurred_at, as NDJSON or an array; - is standard input.")
  String file = "";

  private long released;

  @Override
  public void run() {
    ConfigFile config = configFile();
    SimulatedSources sources =
        new SimulatedSources(
            Config.readStages(config),
            source,
            name -> Config.readSimulated(config, name),
            timeline ? keys : 0,
            this::print);
    play(sources);
    List<SimulatedSources.Part> parts = sources.finish();
    for (SimulatedSources.Part part : parts) {
      out().flush();
      if (parts.size() > 1) {
        terminal().err().println("Source " + part.source() + ":");
      }
      report(part.trace(), part.simulation().notes());
    }
  }

  private void report(Trace trace, Set<String> notes) {
    if (timeline) {
      trace
          .keys()
          .forEach(
              key -> out().println(json ? TimelineDiagram.toJson(key) : TimelineDiagram.draw(key)));
      if (!json) {
        out()
            .println(
                TimelineDiagram.LEGEND
                    + (trace.watchTotals().isEmpty() ? "" : "\n" + TimelineDiagram.WATCH_LEGEND)
                    + (trace.truncated()
                        ? "\nOnly the start of the first "
                            + keys
                            + " keys is drawn; --keys changes how many."
                        : ""));
      }
    }
    out().flush();
    summarize(trace, notes);
  }

  private void play(SimulatedSources sources) {
    // A counter would garble envelopes that are printed to the same terminal.
    boolean showProgress =
        Terminal.isWatched("stderr") && (timeline || !Terminal.isWatched("stdout"));
    PrintWriter err = terminal().err();
    InputStream bytes = terminal().open(file);
    try (BufferedReader text =
        new BufferedReader(new InputStreamReader(bytes, UTF_8.newDecoder()), 1 << 16)) {
      text.mark(1);
      if (text.read() != '\ufeff') {
        text.reset();
      }
      Recording.read(
          text,
          sources::accept,
          count -> {
            if (showProgress && count % 20_000 == 0) {
              err.printf("\r%,d events read, %,d released", count, released);
            }
          });
    } catch (IOException e) {
      throw new InvalidInputException(
          file
              + (e instanceof CharacterCodingException
                  ? ": the text is not valid UTF-8"
                  : ": " + e.getMessage()));
    } catch (InvalidInputException e) {
      throw e.at(file);
    } finally {
      err.print(showProgress ? "\r\u001b[K" : "");
    }
  }

  private void print(Envelope envelope) {
    released++;
    if (!timeline) {
      out().println(envelope.toJson());
    }
  }

  private void summarize(Trace trace, Set<String> notes) {
    PrintWriter err = terminal().err();
    Table table =
        new Table("RULE", "IN", "OUT", "REVERTED", "REPEAT", "LATE", "DUPLICATE", "REJECTED");
    trace
        .totals()
        .forEach(
            (rule, totals) ->
                table.add(
                    rule.isEmpty() ? "(no rule)" : rule,
                    totals.received(),
                    totals.released(),
                    totals.reverted(),
                    totals.count(Outcome.REPEAT),
                    totals.count(Outcome.LATE),
                    totals.count(Outcome.DUPLICATE),
                    totals.count(Outcome.REJECTED)));
    table.print(err, "There were no events.");
    if (!trace.watchTotals().isEmpty()) {
      Table watches = new Table("WATCH", "SEEN", "FIRED", "RESOLVED");
      trace
          .watchTotals()
          .forEach(
              (watch, totals) ->
                  watches.add(watch, totals.seen(), totals.fired(), totals.resolved()));
      watches.print(err, "");
    }
    trace
        .totals()
        .values()
        .forEach(
            totals ->
                totals
                    .rejections()
                    .forEach(
                        (reason, count) ->
                            err.println("Rejected " + count + ": " + Text.brief(reason, 300))));
    notes.forEach(note -> err.println("Note: " + note));
  }
}
