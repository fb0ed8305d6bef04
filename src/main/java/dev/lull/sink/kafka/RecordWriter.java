package dev.lull.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Envelope;
import dev.lull.rules.event.TraceContext;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.config.Templates;
import dev.lull.support.expression.Expression;
import dev.lull.support.expression.JsonTemplate;
import dev.lull.support.expression.Template;
import dev.lull.support.expression.Vocabulary;
import dev.lull.support.json.Json;
import dev.lull.support.kafka.KafkaConnection;
import dev.lull.support.kafka.TopicLimits;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Makes the record of an envelope, for the gateway's sink and for {@code lull stream} alike. */
public final class RecordWriter {

  public static final Key<String> TOPIC =
      Key.of("topic", KafkaConnection.TOPIC, "The topic to write to.").required();
  private static final Key<Function<Expression.Scope, Json>> KEY =
      Key.of(
          "key",
          Kind.TEXT.readBy(RecordWriter::readKey),
          "The record's key, as an expression or a template. Default: entity_id.");
  private static final Key<JsonTemplate> PAYLOAD =
      Key.of(
          "payload",
          Kind.JSON.readBy(setting -> Templates.tree(setting, Vocabulary.of(Envelope.FIELDS))),
          "A template of the record's value, which is written as JSON. Default: the envelope.");
  static final Keys KEYS = Keys.of(TOPIC, KEY, PAYLOAD);

  private final String topic;
  private final @Nullable Function<Expression.Scope, Json> key;
  private final @Nullable JsonTemplate payload;

  /** A record's key, value and trace context. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared, and Kafka takes arrays.
  public record Written(byte @Nullable [] key, byte[] value, TraceContext trace) {

    public List<Header> headers() {
      return trace.headers().entrySet().stream()
          .<Header>map(
              header -> new RecordHeader(header.getKey(), header.getValue().getBytes(UTF_8)))
          .toList();
    }
  }

  public RecordWriter(Section section) {
    this.topic = section.require(TOPIC);
    this.key = section.find(KEY).orElse(null);
    this.payload = section.find(PAYLOAD).orElse(null);
  }

  public String topic() {
    return topic;
  }

  /** Throws an {@code InvalidInputException} if a template fails or the topic would refuse it. */
  public Written write(Envelope envelope, TopicLimits limits) {
    Written written = fill(envelope);
    limits.check(written.key, written.value, written.trace.size());
    return written;
  }

  Written fill(Envelope envelope) {
    Json whole = envelope.toJson();
    Expression.Scope scope = Expression.Scope.of(whole);
    String name = key == null ? envelope.event().entityId() : textOrNull(key.apply(scope));
    return new Written(
        name == null ? null : name.getBytes(UTF_8),
        (payload == null ? whole : payload.value(scope)).toString().getBytes(UTF_8),
        TraceContext.ofMeta(envelope.event().meta()));
  }

  private static @Nullable String textOrNull(Json value) {
    return value.isNull() ? null : value.asText();
  }

  /** Reads text that has no placeholder as an expression, as a rule's key is read. */
  private static Function<Expression.Scope, Json> readKey(Setting setting) {
    Template template = Templates.text(setting, Vocabulary.of(Envelope.FIELDS));
    return template.isConstant() ? setting.expression(Envelope.FIELDS)::evaluate : template::value;
  }
}
