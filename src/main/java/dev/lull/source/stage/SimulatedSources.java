package dev.lull.source.stage;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Simulation;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Trace;
import dev.lull.rules.event.Envelope;
import dev.lull.source.DropAndRedact;
import dev.lull.source.Recording;
import dev.lull.source.fetch.Drafts;
import dev.lull.support.json.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Simulates a source together with the stages after it, and with the other sources that feed those.
 * A stage runs once its sources have finished, so with any stage the releases are kept until then.
 */
public final class SimulatedSources {

  private static final Comparator<Envelope> BY_TIME = Comparator.comparing(Envelope::createdAt);

  /** The settings of a source that apply to an event once it is decoded. */
  public record Settings(DropAndRedact dropAndRedact, SourceRules rules) {}

  /** One source's simulation, and what it has recorded. */
  public record Part(
      String source, DropAndRedact dropAndRedact, Simulation simulation, Trace trace) {}

  private final StageGraph graph;
  private final String start;
  private final List<String> shown;
  private final Consumer<Envelope> output;

  /** Each source comes after those that it takes from. */
  private final Map<String, Part> parts = new LinkedHashMap<>();

  private final List<Envelope> released = new ArrayList<>();

  /**
   * @param keys how many keys each trace draws
   * @param output gets what the source and the stages after it release, in order of time
   */
  public SimulatedSources(
      StageGraph graph,
      String start,
      Function<String, Settings> settingsOf,
      int keys,
      Consumer<Envelope> output) {
    this.graph = graph;
    this.start = start;
    this.output = output;
    this.shown = List.copyOf(graph.withStagesOf(start));
    Set<String> all = graph.withSourcesOf(shown);
    for (String name : all) {
      Settings settings = settingsOf.apply(name);
      Trace trace = new Trace(keys);
      Simulation simulation =
          new Simulation(settings.rules, trace, all.size() == 1 ? output : released::add);
      parts.put(name, new Part(name, settings.dropAndRedact, simulation, trace));
    }
  }

  /**
   * Takes the next recorded event. It enters at the source that it names, if that is simulated, and
   * else at the start. What would enter at a stage enters at that stage's first source.
   */
  public void accept(Json event) {
    String named =
        parts.size() == 1 ? start : event.at("source", "name").or(event.at("source")).asText();
    String source = graph.firstSourceOf(parts.containsKey(named) ? named : start);
    Part part = requireNonNull(parts.get(source));
    Recording.accept(source, part.dropAndRedact, event, part.simulation);
  }

  /** Runs to the end, and returns the start and the stages after it. */
  public List<Part> finish() {
    for (Part part : parts.values()) {
      graph.stage(part.source).ifPresent(stage -> feed(stage, part));
      part.simulation.finish();
    }
    long id = 0;
    for (Envelope it : releasesOf(shown)) {
      output.accept(
          new Envelope(
              ++id,
              shown.indexOf(it.source()) + 1,
              it.source(),
              it.createdAt(),
              it.event(),
              it.rule(),
              it.closedBy()));
    }
    return parts.values().stream().filter(part -> shown.contains(part.source)).toList();
  }

  private void feed(Stage stage, Part part) {
    for (Envelope envelope : releasesOf(stage.from)) {
      stage
          .eventsOf(envelope, draft -> Drafts.toIncoming(draft, stage.name, part.dropAndRedact))
          .forEach(
              incoming ->
                  part.simulation.accept(
                      part.dropAndRedact.apply(incoming).releasedAt(envelope.createdAt()),
                      envelope.createdAt()));
    }
  }

  private List<Envelope> releasesOf(List<String> sources) {
    return released.stream().filter(it -> sources.contains(it.source())).sorted(BY_TIME).toList();
  }
}
