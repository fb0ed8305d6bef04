package dev.lull.app.admin;

import static java.util.Objects.requireNonNull;

import dev.lull.engine.Pipeline;
import dev.lull.engine.ingest.RecentArrivals;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.Simulation;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Trace;
import dev.lull.rules.watch.Watch;
import dev.lull.rules.watch.WatchReader;
import dev.lull.source.DropAndRedact;
import dev.lull.source.Recording;
import dev.lull.source.types.Source;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Definition;
import dev.lull.support.config.Role;
import dev.lull.support.config.Setting;
import dev.lull.support.http.Problem;
import dev.lull.support.json.JsonValues;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

@Tag(name = "Playground")
@RestController
@RequestMapping("/api/sources/{name}")
class PlaygroundApi {

  private static final int MAX_KEYS = 30;

  /** The heap that a trial's result takes. */
  private static final long TRACE_BYTES = 2 << 20;

  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
          .build();

  private final Pipeline pipeline;
  private final Installation installation;

  /** The source's {@code coalesce} list, and its {@code watch} list. */
  record Rules(String yaml, String watches) {}

  /**
   * {@code rules} and {@code watches} are YAML lists; without one, the source's own is used. {@code
   * events} is NDJSON or an array; without it, this node's recent arrivals are used.
   */
  record Trial(@Nullable String rules, @Nullable String watches, @Nullable String events) {}

  record RuleTotals(
      String rule,
      long received,
      long released,
      Map<String, Long> outcomes,
      long reverted,
      Map<String, Long> rejections) {}

  /**
   * The fields that start with {@code present} are of the configured rules, on the same events.
   *
   * @param unfinished how many windows were still open when the sample ended
   */
  record TrialResult(
      List<RuleTotals> totals,
      List<RuleTotals> presentTotals,
      long unfinished,
      long presentUnfinished,
      Map<String, Trace.WatchTotals> watchTotals,
      List<Trace.KeyTrace> keys,
      boolean truncated,
      List<String> notes) {}

  private record Ending(long unfinished, List<String> notes) {}

  PlaygroundApi(Pipeline pipeline, Installation installation) {
    this.pipeline = pipeline;
    this.installation = installation;
  }

  @Operation(summary = "A source's rules and watches, as YAML")
  @Requires(Role.VIEWER)
  @GetMapping("/rules")
  Rules rules(@PathVariable String name) {
    SourceRules source = rulesOf(name);
    return new Rules(
        yaml(source.rules().stream().map(Rule::definition)),
        yaml(source.watches().stream().map(Watch::definition)));
  }

  @Operation(summary = "Try rules and watches on recent events; nothing is stored or delivered")
  @Requires(Role.VIEWER)
  @PostMapping("/simulate")
  TrialResult simulate(@PathVariable String name, @RequestBody Trial trial) {
    SourceRules present = rulesOf(name);
    long bytes = TRACE_BYTES + MemoryBudget.cost(Objects.toString(trial.events, "").length(), 1);
    MemoryReservation memory =
        MemoryBudget.process().tryReserve("playground", bytes).orElseThrow(Problem::overloaded);
    try (memory) {
      return compare(present, trial);
    }
  }

  private TrialResult compare(SourceRules present, Trial trial) {
    List<Rule> tried =
        trial.rules == null
            ? present.rules()
            : installation
                .ruleReader()
                .read(present.name(), entries("rules", trial.rules, "coalesce"));
    List<Watch> watches =
        trial.watches == null
            ? present.watches()
            : WatchReader.read(
                present.name(),
                entries("watches", trial.watches, "watch"),
                tried.stream().map(Rule::name).collect(Collectors.toSet()));
    Consumer<Simulation> sample = sample(present, trial.events);
    Trace before = new Trace(0);
    Ending presentEnding =
        run(
            new SourceRules(present.name(), present.dedupeWindow(), present.rules()),
            sample,
            before);
    Trace after = new Trace(MAX_KEYS);
    Ending ending =
        run(new SourceRules(present.name(), present.dedupeWindow(), tried, watches), sample, after);
    return new TrialResult(
        totals(after),
        totals(before),
        ending.unfinished,
        presentEnding.unfinished,
        after.watchTotals(),
        after.keys(),
        after.truncated(),
        ending.notes);
  }

  /**
   * Reads a YAML list, which may have been pasted with the key that it has in the file. It is read
   * without variables or files, so that it cannot reveal a secret.
   */
  private static List<Setting> entries(String name, String yaml, String key) {
    Setting root = new ConfigFile(name, yaml, Map.of()).root();
    Map<String, Setting> keys = root.isMap() ? root.entries() : Map.of();
    if (!keys.containsKey(key)) {
      return root.list();
    }
    keys.forEach(
        (other, value) -> {
          if (!other.equals(key)) {
            throw value.error("leave this out; only the " + key + " list is tried here");
          }
        });
    return requireNonNull(keys.get(key)).list();
  }

  /** Takes one snapshot of the events, so that both sets of rules are run on the same sample. */
  private Consumer<Simulation> sample(SourceRules source, @Nullable String pasted) {
    if (pasted != null && !pasted.isBlank()) {
      DropAndRedact dropAndRedact = sourceNamed(source.name()).dropAndRedact();
      return simulation ->
          Recording.play(source.name(), dropAndRedact, new StringReader(pasted), simulation);
    }
    List<RecentArrivals.Arrived> recent = pipeline.recent(source);
    return simulation ->
        recent.forEach(arrived -> simulation.accept(arrived.incoming(), arrived.at()));
  }

  private static Ending run(SourceRules rules, Consumer<Simulation> sample, Trace trace) {
    Simulation simulation = new Simulation(rules, trace, envelope -> {});
    sample.accept(simulation);
    long unfinished = simulation.openWindows();
    simulation.finish();
    return new Ending(unfinished, List.copyOf(simulation.notes()));
  }

  private static List<RuleTotals> totals(Trace trace) {
    List<RuleTotals> totals = new ArrayList<>();
    trace
        .totals()
        .forEach(
            (rule, counts) ->
                totals.add(
                    new RuleTotals(
                        rule,
                        counts.received(),
                        counts.released(),
                        counts.outcomes(),
                        counts.reverted(),
                        counts.rejections())));
    return totals;
  }

  private static String yaml(Stream<Definition> entries) {
    List<Object> values =
        entries.map(entry -> requireNonNull(JsonValues.of(entry.masked()))).toList();
    return values.isEmpty() ? "" : YAML.writeValueAsString(values);
  }

  private SourceRules rulesOf(String name) {
    return pipeline.inForce(sourceNamed(name).name());
  }

  private Source sourceNamed(String name) {
    return installation.sources().stream()
        .filter(source -> source.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Problem.notFound("there is no source \"" + name + "\""));
  }
}
