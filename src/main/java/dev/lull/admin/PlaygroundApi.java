package dev.lull.admin;

import static java.util.Objects.requireNonNull;

import dev.lull.coalesce.Rule;
import dev.lull.coalesce.Simulation;
import dev.lull.coalesce.SourceRules;
import dev.lull.coalesce.Trace;
import dev.lull.config.ConfigFile;
import dev.lull.http.Problem;
import dev.lull.json.JsonValues;
import dev.lull.pipeline.Pipeline;
import dev.lull.source.Recording;
import dev.lull.source.types.Source;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  private static final YAMLMapper YAML =
      YAMLMapper.builder()
          .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
          .build();

  private final Pipeline pipeline;
  private final Installation installation;

  record Rules(String yaml) {}

  /** {@code events} is NDJSON or an array; without it, this node's recent arrivals are used. */
  record Trial(@Nullable String rules, @Nullable String events) {}

  record RuleTotals(
      String rule,
      long received,
      long released,
      Map<String, Long> outcomes,
      long reverted,
      Map<String, Long> rejections) {}

  record TrialResult(
      List<RuleTotals> totals, List<Trace.KeyTrace> keys, boolean truncated, List<String> notes) {}

  PlaygroundApi(Pipeline pipeline, Installation installation) {
    this.pipeline = pipeline;
    this.installation = installation;
  }

  @Operation(summary = "A source's rules, as YAML")
  @GetMapping("/rules")
  Rules rules(@PathVariable String name) {
    List<Object> written = new ArrayList<>();
    inlet(name).rules().forEach(rule -> written.add(requireNonNull(JsonValues.of(rule.written()))));
    return new Rules(written.isEmpty() ? "" : YAML.writeValueAsString(written));
  }

  @Operation(summary = "Try rules on recent events; nothing is stored or delivered")
  @PostMapping("/simulate")
  TrialResult simulate(@PathVariable String name, @RequestBody Trial trial) {
    SourceRules inlet = inlet(name);
    // With no environment, so that a rule cannot be made to show a secret.
    List<Rule> rules =
        trial.rules == null
            ? inlet.rules()
            : installation
                .ruleReader()
                .read(name, new ConfigFile("rules", trial.rules, Map.of()).root().list());
    Trace trace = new Trace(MAX_KEYS);
    Simulation simulation = new Simulation(rules, inlet.dedupeWindow(), trace, (event, at) -> {});
    if (trial.events == null || trial.events.isBlank()) {
      pipeline
          .recent(inlet)
          .list()
          .forEach(
              arrived ->
                  simulation.accept(
                      arrived.incoming().event(), arrived.incoming().dedupeId(), arrived.at()));
    } else {
      Recording.play(name, new StringReader(trial.events), simulation, count -> {});
    }
    simulation.finish();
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
    return new TrialResult(
        totals, trace.keys(), trace.truncated(), List.copyOf(simulation.notes()));
  }

  private SourceRules inlet(String name) {
    return installation.sources().stream()
        .map(Source::rules)
        .filter(inlet -> inlet.name().equals(name))
        .findFirst()
        .orElseThrow(() -> Problem.notFound("there is no source \"" + name + "\""));
  }
}
