package dev.lull.support.kafka;

import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.text.InvalidInputException;
import java.nio.file.Path;

/** The {@code stream} section, which the gateway checks and only {@code lull stream} uses. */
public record StreamSettings(
    String applicationId, Path stateDir, String rejectedTopic, ClientProperties properties) {

  /** The id must leave room for the suffixes of the topics that are named after it. */
  private static final int LONGEST_ID = 200;

  private static final Key<String> APPLICATION_ID =
      Key.of(
              "application_id",
              KafkaConnection.TOPIC.map(StreamSettings::checkLength),
              "Names the consumer group and the topics of the state. All instances share it.")
          .required();
  private static final Key<Path> STATE_DIR =
      Key.of("state_dir", Kind.PATH, "The folder of this instance's RocksDB.")
          .orElse("data/stream");
  private static final Key<String> REJECTED_TOPIC =
      Key.of(
          "rejected_topic",
          KafkaConnection.TOPIC,
          "Takes what is rejected. Default: the application_id and \"-rejected\".");

  public static final Key<StreamSettings> KEY =
      Key.of(
          "stream",
          Kind.group(
              Keys.of(APPLICATION_ID, STATE_DIR, REJECTED_TOPIC, ClientProperties.KEY),
              StreamSettings::read),
          "Settings of \"lull stream\", which runs the rules on Kafka Streams.");

  private static StreamSettings read(Section section) {
    String id = section.require(APPLICATION_ID);
    return new StreamSettings(
        id,
        section.require(STATE_DIR),
        section.find(REJECTED_TOPIC).orElse(id + "-rejected"),
        ClientProperties.read(section));
  }

  private static String checkLength(String id) {
    if (id.length() > LONGEST_ID) {
      throw new InvalidInputException("is longer than " + LONGEST_ID + " characters");
    }
    return id;
  }
}
