package dev.lull.stream.config;

import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.sink.SinkReader;
import dev.lull.sink.delivery.Filter;
import dev.lull.sink.delivery.QueuePolicy;
import dev.lull.sink.kafka.RecordWriter;
import dev.lull.source.DropAndRedact;
import dev.lull.source.kafka.KafkaSource;
import dev.lull.source.sender.IntakeReader;
import dev.lull.source.types.SourceReader;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.DatabaseSettings;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.ServerSettings;
import dev.lull.support.config.Setting;
import dev.lull.support.kafka.ClientProperties;
import dev.lull.support.kafka.KafkaConnection;
import dev.lull.support.kafka.StreamSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The gateway's file as {@code lull stream} reads it. What cannot work here is refused by name. */
public record StreamConfig(
    String origin,
    ServerSettings server,
    ServerSettings.@Nullable Certificate certificate,
    StreamSettings settings,
    KafkaConnection connection,
    List<Source> sources,
    List<Sink> sinks) {

  private static final Key<String> TYPE = Key.of("type", Kind.TEXT, "");

  public record Source(SourceRules rules, DropAndRedact dropAndRedact, KafkaSource kafka) {
    public String name() {
      return rules.name();
    }
  }

  public record Sink(String name, Filter filter, RecordWriter writer) {}

  public static StreamConfig read(ConfigFile file) {
    Section root = file.root().section();
    ServerSettings server = ServerSettings.read(root.section(ServerSettings.KEY));
    RuleReader rules = new RuleReader(root.section(RuleReader.DEFAULTS), server.maxBody());
    // Only the gateway has a database. The key is allowed but not read, so its secrets can be
    // unset.
    root.setting(DatabaseSettings.KEY);
    Map<String, Setting> sourceEntries = SourceReader.entries(root);
    Map<String, Setting> sinkEntries = SinkReader.entries(root);
    Map<String, Section> sourceSections = kafkaOnly(sourceEntries);
    Map<String, Section> sinkSections = kafkaOnly(sinkEntries);
    StreamSettings settings = root.section(StreamSettings.KEY);
    root.rejectUnknownKeys();
    if (sinkEntries.isEmpty()) {
      throw root.error("lull stream needs a sink, since it keeps no events of its own");
    }

    List<Source> sources = new ArrayList<>();
    sourceSections.forEach(
        (name, section) -> sources.add(source(name, section, rules, settings, sources)));
    List<Sink> sinks = new ArrayList<>();
    sinkSections.forEach((name, section) -> sinks.add(sink(name, section, sources)));
    List<Section> all = new ArrayList<>(sourceSections.values());
    all.addAll(sinkSections.values());
    return new StreamConfig(
        file.name(),
        server,
        ServerSettings.certificate(root.section(ServerSettings.KEY)),
        settings,
        oneConnection(all, settings),
        sources,
        sinks);
  }

  /** One line for each source, rule and sink. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    for (Source source : sources) {
      lines.add(
          "Source %s: %s, with its offsets in group %s"
              .formatted(
                  source.name(),
                  String.join(", ", source.kafka.topics()),
                  settings.applicationId()));
      for (Rule rule : source.rules.rules()) {
        lines.add("  Rule " + rule.name() + ": " + rule.policy().describe());
      }
      source
          .rules
          .watches()
          .forEach(watch -> lines.add("  Watch " + watch.name() + ": " + watch.describe()));
    }
    for (Sink sink : sinks) {
      lines.add("Sink %s takes %s: %s".formatted(sink.name, sink.filter, sink.writer.topic()));
    }
    lines.add("Rejected: " + settings.rejectedTopic());
    return lines;
  }

  /** The sources of each topic that is read. */
  public Map<String, List<Source>> sourcesByTopic() {
    Map<String, List<Source>> byTopic = new TreeMap<>();
    for (Source source : sources) {
      for (String topic : source.kafka.topics()) {
        byTopic.computeIfAbsent(topic, first -> new ArrayList<>()).add(source);
      }
    }
    return byTopic;
  }

  private static Map<String, Section> kafkaOnly(Map<String, Setting> entries) {
    Map<String, Section> sections = new LinkedHashMap<>();
    entries.forEach(
        (name, entry) -> {
          Section section = entry.section();
          String type = section.find(TYPE).orElse(name);
          if (type.strip().equalsIgnoreCase("stage")) {
            throw entry.error(
                "is a stage, which lull stream does not run; have a kafka sink write its sources' events to a topic, and read that topic with a kafka source");
          }
          if (!type.strip().equalsIgnoreCase("kafka")) {
            throw entry.error(
                "has type %s, and lull stream runs only kafka sources and sinks; run this one in a gateway that shares a topic with the stream"
                    .formatted(type));
          }
          sections.put(name, section);
        });
    return sections;
  }

  private static Source source(
      String name,
      Section section,
      RuleReader rules,
      StreamSettings settings,
      List<Source> earlier) {
    Source source =
        new Source(
            SourceReader.rules(name, section, rules),
            DropAndRedact.read(section),
            KafkaSource.read(name, section));
    refuseRest(section, IntakeReader.KEYS, "is about requests, and lull stream takes none");
    for (Rule rule : source.rules.rules()) {
      checkPartitionable(rule, section);
      checkHeap(rule, Runtime.getRuntime().maxMemory(), section);
    }
    if (source.kafka.topics().contains(settings.rejectedTopic())) {
      throw section.error(KafkaSource.TOPICS, "would read this stream's own rejections, for ever");
    }
    for (Source other : earlier) {
      if (other.kafka.start() != source.kafka.start()
          && other.kafka.topics().stream().anyMatch(source.kafka.topics()::contains)) {
        throw section.error(
            KafkaSource.START,
            "differs from that of source %s, and lull stream reads their topic only once"
                .formatted(other.name()));
      }
    }
    return source;
  }

  /** Windows under a rule's own key are spread by that key, where a deletion cannot find them. */
  private static void checkPartitionable(Rule rule, Section source) {
    if (rule.policy().keyFollowsEntity()) {
      throw source.error(
          "rule \"%s\" has flush_on and a key other than entity_id, so lull stream would have an entity's windows in several partitions; leave out one of the two"
              .formatted(rule.name()));
    }
  }

  /** Closing a window takes several times its size, and a stream retries a failure for ever. */
  static void checkHeap(Rule rule, long heap, Section section) {
    Integer size = rule.policy().maxSize();
    if (size != null && size > heap / 10) {
      throw section.error(
          "rule \"%s\" lets a window grow to %d MB, which is more than a tenth of the heap of %d MB; lower server.max_body, or raise the heap with -Xmx"
              .formatted(rule.name(), size >> 20, heap >> 20));
    }
  }

  private static Sink sink(String name, Section section, List<Source> sources) {
    Set<String> names = new TreeSet<>(sources.stream().map(Source::name).toList());
    Set<String> rules = new TreeSet<>();
    sources.forEach(source -> source.rules.rules().forEach(rule -> rules.add(rule.name())));
    sources.forEach(source -> source.rules.watches().forEach(watch -> rules.add(watch.name())));
    Sink sink = new Sink(name, Filter.read(section, names, rules), new RecordWriter(section));
    // This only marks the keys as known. The connection is built from all sections together.
    KafkaConnection.read(section);
    for (Source source : sources) {
      if (sink.filter.equals(Filter.ALL) && source.kafka.topics().contains(sink.writer.topic())) {
        throw section.error(
            RecordWriter.TOPIC,
            "is read by source %s, so each event would go round for ever; narrow this sink with sources or match"
                .formatted(source.name()));
      }
    }
    refuseRest(
        section,
        QueuePolicy.KEYS,
        "is about the gateway's delivery queue; lull stream has none, and writes an event in the transaction that releases it");
    return sink;
  }

  /** Refuses the keys that only the gateway has, and then unknown ones. Kafka has a map too. */
  private static void refuseRest(Section section, Keys ofGateway, String why) {
    for (Key<?> key : ofGateway.all()) {
      if (!List.of("map", "timezone").contains(key.name()) && section.has(key)) {
        throw section.error(key, why);
      }
    }
    section.rejectUnknownKeys();
  }

  /** Joins all connection settings, since a transaction uses one cluster and one set of clients. */
  private static KafkaConnection oneConnection(List<Section> sections, StreamSettings settings) {
    List<String> brokers = sections.get(0).require(KafkaConnection.BROKERS);
    Map<String, String> properties = new LinkedHashMap<>();
    for (Section section : sections) {
      KafkaConnection connection = KafkaConnection.read(section);
      if (connection.brokers().stream().noneMatch(brokers::contains)) {
        throw section.error(
            KafkaConnection.BROKERS,
            "must name the same cluster as the first source does (%s), since a transaction cannot span two"
                .formatted(String.join(",", brokers)));
      }
      connection
          .properties()
          .values()
          .forEach(
              (name, value) -> {
                if (!properties.computeIfAbsent(name, first -> value).equals(value)) {
                  throw section.error(
                      ClientProperties.KEY,
                      name
                          + " differs from an earlier source's or sink's, and in lull stream they all share their clients");
                }
              });
    }
    properties.putAll(settings.properties().values());
    return new KafkaConnection(brokers, new ClientProperties(properties));
  }
}
