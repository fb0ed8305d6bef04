package dev.lull.app.server;

import dev.lull.rules.coalesce.Passing;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.watch.Watch;
import dev.lull.sink.SinkReader;
import dev.lull.sink.delivery.Sink;
import dev.lull.source.DropAndRedact;
import dev.lull.source.stage.SimulatedSources;
import dev.lull.source.stage.StageGraph;
import dev.lull.source.types.Source;
import dev.lull.source.types.SourceReader;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.ConfigMistakes;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.config.Keys;
import dev.lull.support.config.NamedToken;
import dev.lull.support.config.Section;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.config.Setting;
import dev.lull.support.http.AccessPolicy;
import dev.lull.support.kafka.StreamSettings;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Spelling;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A whole configuration, checked. Reading it touches no network and no database.
 *
 * @param parts a fingerprint of all that a reload applies, under names such as {@code sinks.chat}
 */
public record Config(
    String origin,
    ServerSettings server,
    List<NamedToken> tokens,
    ServerSettings.@Nullable Certificate certificate,
    DatabaseSettings database,
    RuleReader ruleReader,
    List<Source> sources,
    List<Sink> sinks,
    Map<String, String> parts) {

  /** The name of the part that has the tokens. */
  static final String TOKENS = "server.tokens";

  /** The top level of the file. */
  public static final Keys KEYS =
      Keys.of(
          ServerSettings.KEY,
          DatabaseSettings.KEY,
          RuleReader.DEFAULTS,
          SourceReader.SOURCES,
          SinkReader.SINKS,
          SinkReader.SINK,
          StreamSettings.KEY);

  public static Config read(ConfigFile file) {
    return read(file, ServerSettings::read, DatabaseSettings::read);
  }

  private static Config read(
      ConfigFile file,
      Function<Section, ServerSettings> serverOf,
      Function<Section, DatabaseSettings> databaseOf) {
    Section root = file.root().section();
    ServerSettings server = serverOf.apply(root.section(ServerSettings.KEY));
    List<NamedToken> tokens = NamedToken.readAll(root.section(ServerSettings.KEY));
    DatabaseSettings database = databaseOf.apply(root.section(DatabaseSettings.KEY));
    RuleReader rules = new RuleReader(root.section(RuleReader.DEFAULTS), server.maxBody());
    Map<String, Setting> sinkEntries = SinkReader.entries(root);
    Map<String, Setting> sourceEntries = SourceReader.entries(root);
    // Only "lull stream" uses it, but a mistake in it should show wherever the file is checked.
    root.find(StreamSettings.KEY);
    root.rejectUnknownKeys();
    new StageGraph(sourceEntries).checkAll();
    AccessPolicy access = new AccessPolicy(server);
    List<Source> sources = new ArrayList<>();
    ConfigMistakes.readEach(
        sourceEntries, (name, entry) -> sources.add(SourceReader.read(name, entry, rules, access)));
    Set<String> ruleNames =
        sources.stream()
            .flatMap(
                source ->
                    Stream.concat(
                        source.rules().rules().stream().map(Rule::name),
                        source.rules().watches().stream().map(Watch::name)))
            .collect(Collectors.toSet());
    List<Sink> sinks = new ArrayList<>();
    ConfigMistakes.readEach(
        sinkEntries,
        (name, entry) -> {
          Sink sink = SinkReader.read(name, entry, sourceEntries.keySet(), ruleNames, access);
          FilterCheck.check(entry, sink.filter(), sources);
          sinks.add(sink);
        });
    access.checkNoneLeftOpen();
    Map<String, String> parts = new LinkedHashMap<>();
    root.section(ServerSettings.KEY)
        .setting(NamedToken.KEY)
        .ifPresent(written -> parts.put(TOKENS, written.fingerprint()));
    root.setting(RuleReader.DEFAULTS)
        .ifPresent(defaults -> parts.put(RuleReader.DEFAULTS.name(), defaults.fingerprint()));
    sources.forEach(source -> parts.put("sources." + source.name(), source.fingerprint()));
    sinks.forEach(sink -> parts.put("sinks." + sink.name(), sink.fingerprint()));
    return new Config(
        file.name(),
        server,
        tokens,
        ServerSettings.certificate(root.section(ServerSettings.KEY)),
        database,
        rules,
        sources,
        sinks,
        parts);
  }

  /** Reads only what simulating a source takes, which needs none of the file's secrets. */
  public static SimulatedSources.Settings readSimulated(ConfigFile file, String source) {
    Section root = file.root().section();
    KEYS.all().forEach(root::setting);
    root.rejectUnknownKeys();
    Map<String, Setting> sources = SourceReader.entries(root);
    Setting entry = sources.get(source);
    if (entry == null) {
      throw root.error(SourceReader.SOURCES, noSource(source, sources.keySet()));
    }
    SourceRules rules =
        SourceReader.rulesAlone(
            source,
            entry.section(),
            new RuleReader(
                root.section(RuleReader.DEFAULTS),
                ServerSettings.maxBody(root.section(ServerSettings.KEY))));
    return new SimulatedSources.Settings(DropAndRedact.read(entry.section()), rules);
  }

  /** Reads only which sources feed which stages. */
  public static StageGraph readStages(ConfigFile file) {
    return new StageGraph(SourceReader.entries(file.root().section()));
  }

  /** Another file's tokens, sources and sinks, as they would run under this server and database. */
  Config withSourcesAndSinksOf(ConfigFile file) {
    return read(file, written -> server, written -> database);
  }

  List<SourceRules> rules() {
    return sources.stream().map(Source::rules).toList();
  }

  public Source source(String name) {
    return sources.stream()
        .filter(source -> source.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    noSource(name, sources.stream().map(Source::name).toList())));
  }

  /** The sources with their URLs and rules, and the sinks, a line each. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    for (Source source : sources) {
      lines.add(
          "Source %s (%s)%s"
              .formatted(
                  source.name(),
                  source.type(),
                  source
                      .intake()
                      .map(
                          intake ->
                              ": "
                                  + intake.methods().get(0)
                                  + " "
                                  + server.localUrl()
                                  + source.path())
                      .orElse("")));
      source
          .rules()
          .rules()
          .forEach(rule -> lines.add("  Rule " + rule.name() + ": " + rule.policy().describe()));
      Passing.kinds(source.rules().rules())
          .ifPresent(kinds -> lines.add("  Released at once: " + kinds));
      source
          .rules()
          .watches()
          .forEach(watch -> lines.add("  Watch " + watch.name() + ": " + watch.describe()));
    }
    for (Sink sink : sinks) {
      String target =
          sink.target().startsWith("/")
              ? "GET " + server.localUrl() + sink.target()
              : sink.target();
      lines.add(
          "Sink %s (%s) takes %s: %s".formatted(sink.name(), sink.type(), sink.filter(), target));
    }
    return lines;
  }

  private static String noSource(String name, Collection<String> known) {
    return "there is no source \"" + name + "\"" + Spelling.suggest(name, known);
  }
}
