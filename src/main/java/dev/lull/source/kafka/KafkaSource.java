package dev.lull.source.kafka;

import dev.lull.source.Mapping;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Progress;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.kafka.KafkaConnection;
import java.util.List;

/** The settings of a {@code kafka} source, which the gateway and {@code lull stream} both read. */
public record KafkaSource(
    KafkaConnection connection, List<String> topics, String group, Start start, RecordReader reader)
    implements Fetcher {

  /** Where a topic is first read from. */
  public enum Start {
    EARLIEST,
    LATEST
  }

  public static final Key<List<String>> TOPICS =
      Key.of("topics", KafkaConnection.TOPIC.oneOrMore(), "The topics to read.").required();
  public static final Key<String> GROUP =
      Key.of(
          "group",
          Kind.TEXT,
          "The consumer group that shows the source's lag. Default: \"lull-\" and its name.");
  public static final Key<Start> START =
      Key.of("start", Kind.oneOf(Start.class), "Where a topic is first read from.")
          .orElse("earliest");
  public static final Keys KEYS =
      KafkaConnection.KEYS.and(TOPICS, GROUP, START, RecordReader.MAP, Mapping.TIMEZONE);

  public static KafkaSource read(String name, Section section) {
    return new KafkaSource(
        KafkaConnection.read(section),
        section.require(TOPICS).stream().distinct().toList(),
        section.find(GROUP).orElse("lull-" + name),
        section.require(START),
        new RecordReader(name, section));
  }

  @Override
  public Session open(Progress progress) {
    return KafkaSession.open(this, progress);
  }
}
