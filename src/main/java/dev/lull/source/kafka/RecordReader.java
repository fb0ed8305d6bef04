package dev.lull.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.rules.event.TraceContext;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.source.LullFormat;
import dev.lull.source.Mapping;
import dev.lull.source.body.BodyFormats;
import dev.lull.support.config.Key;
import dev.lull.support.config.Section;
import dev.lull.support.expression.Expression;
import dev.lull.support.json.Json;
import dev.lull.support.json.JsonReader;
import dev.lull.support.text.InvalidInputException;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Finds the events in a record, for the gateway's source and for {@code lull stream} alike. */
public final class RecordReader {

  static final Key<Mapping> MAP =
      Mapping.key(List.of("key", "headers", "topic", "partition", "offset", "timestamp"));

  private final String source;
  private final DropAndRedact dropAndRedact;
  private final @Nullable Mapping mapping;

  RecordReader(String source, Section section) {
    this.source = source;
    this.dropAndRedact = DropAndRedact.read(section);
    this.mapping = Mapping.read(section, MAP).orElse(null);
  }

  /**
   * Returns the events of a record. A record that cannot be read gives one rejected event, which
   * holds it.
   */
  public List<Incoming> read(ConsumerRecord<byte[], byte[]> record) {
    try {
      return mapping == null
          ? List.of(incoming(LullFormat.draft(JsonReader.parse(text(record))), record))
          : map(record, mapping);
    } catch (InvalidInputException e) {
      return List.of(unreadable(record, String.valueOf(e.getMessage())));
    }
  }

  private List<Incoming> map(ConsumerRecord<byte[], byte[]> record, Mapping map) {
    Draft found =
        !map.readsAnyShape()
            ? LullFormat.draft(JsonReader.parse(text(record)))
            : new Draft(
                record.value() == null
                    ? Json.NULL
                    : BodyFormats.message(text(record), type(record)));
    List<Incoming> events = new ArrayList<>(1);
    map.applyBounded(found, scope(record), draft -> events.add(incoming(draft, record)));
    return events;
  }

  private Incoming incoming(Draft draft, ConsumerRecord<byte[], byte[]> record) {
    // A record may repeat a header, and Kafka's convention is that the last one counts.
    TraceContext trace =
        TraceContext.ofHeaders(
            name ->
                Stream.ofNullable(record.headers().lastHeader(name))
                    .flatMap(header -> Stream.ofNullable(header.value()))
                    .map(value -> new String(value, UTF_8))
                    .toList());
    draft.meta = trace.addTo(draft.meta);
    return draft.toIncoming(source);
  }

  private static Expression.Scope scope(ConsumerRecord<byte[], byte[]> record) {
    return name ->
        switch (name) {
          case "key" -> record.key() == null ? null : strictText("the key", record.key());
          case "headers" -> headers(record);
          case "topic" -> record.topic();
          case "partition" -> (long) record.partition();
          case "offset" -> record.offset();
          case "timestamp" ->
              record.timestamp() < 0 ? null : Instant.ofEpochMilli(record.timestamp()).toString();
          default -> null;
        };
  }

  /**
   * Decodes the headers leniently, since tracing libraries add binary headers that no map asks for.
   */
  private static Map<String, @Nullable String> headers(ConsumerRecord<byte[], byte[]> record) {
    Map<String, @Nullable String> headers = new LinkedHashMap<>();
    record
        .headers()
        .forEach(
            header ->
                headers.put(
                    header.key(),
                    header.value() == null ? null : new String(header.value(), UTF_8)));
    return headers;
  }

  private static String type(ConsumerRecord<byte[], byte[]> record) {
    Header type = record.headers().lastHeader("content-type");
    return type == null || type.value() == null ? "" : new String(type.value(), UTF_8);
  }

  private static String text(ConsumerRecord<byte[], byte[]> record) {
    if (record.value() == null) {
      throw new InvalidInputException("it has no value; a source's map can read tombstones");
    }
    return strictText("the value", record.value());
  }

  private static String strictText(String what, byte[] bytes) {
    try {
      return Text.decode(bytes, UTF_8);
    } catch (InvalidInputException e) {
      throw e.at(what);
    }
  }

  private Incoming unreadable(ConsumerRecord<byte[], byte[]> record, String error) {
    Map<String, @Nullable Object> data = new LinkedHashMap<>();
    data.put("topic", record.topic());
    data.put("partition", record.partition());
    data.put("offset", record.offset());
    // An unreadable record cannot be redacted, so a source that redacts keeps only where it is.
    if (!dropAndRedact.redactsAnything()) {
      keep("key", record.key(), data);
      keep("value", record.value(), data);
    }
    String place = record.topic() + "-" + record.partition() + "@" + record.offset();
    Event event =
        new Event(place, "kafka.unreadable", null, null, Json.of(data), Json.EMPTY_OBJECT);
    return new Incoming(event, null).reject("record " + place + ": " + dropAndRedact.safe(error));
  }

  private static void keep(String name, byte @Nullable [] bytes, Map<String, @Nullable Object> in) {
    if (bytes == null) {
      in.put(name, null);
      return;
    }
    try {
      in.put(name, Text.decode(bytes, UTF_8));
    } catch (InvalidInputException binary) {
      in.put(name + "_base64", Base64.getEncoder().encodeToString(bytes));
    }
  }
}
