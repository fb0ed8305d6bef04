package dev.lull.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.AffectedKey;
import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.event.Event;
import dev.lull.rules.watch.WatchKey;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;

/**
 * The id of one key's row. It begins with a hash of the key's {@link #groupOf group}, so an
 * entity's windows lie together and need no index. It is comparable so that keys chosen to collide
 * cannot slow a hash map down.
 */
public record KeyId(int group, UUID id) implements Comparable<KeyId> {

  private static final int LENGTH = Integer.BYTES + 2 * Long.BYTES;

  public static KeyId of(Arrival arrival) {
    return new KeyId(hash(groupOf(arrival)), arrival.keyId());
  }

  /**
   * The text that decides which partition has a window. Under the default key it is the entity, so
   * that an entity's windows and passing events share a partition and leave it in order.
   */
  public static String groupOf(Arrival arrival) {
    return groupOf(arrival.rule(), arrival.key(), arrival.event());
  }

  /** The id of another key that this event affects. */
  public static KeyId of(AffectedKey affected, Event event) {
    return new KeyId(
        hash(groupOf(affected.rule(), affected.key().key(), event)), affected.key().id());
  }

  private static String groupOf(Rule rule, String key, Event event) {
    return rule.policy().key() == null ? requireNonNull(event.entityId()) : key;
  }

  static KeyId ofRow(Bytes key) {
    ByteBuffer in = ByteBuffer.wrap(key.get()).position(1);
    return new KeyId(in.getInt(), new UUID(in.getLong(), in.getLong()));
  }

  public static int hash(String group) {
    return Utils.murmur2(group.getBytes(UTF_8));
  }

  Bytes row() {
    return Bytes.wrap(after(RowKind.KEY.key(LENGTH)).array());
  }

  /** A watched key is placed by its text, so that one which is an entity lies with its windows. */
  public static KeyId of(WatchKey key) {
    return new KeyId(hash(key.key()), key.id());
  }

  Bytes watchedRow() {
    return Bytes.wrap(after(RowKind.WATCHED.key(LENGTH)).array());
  }

  Bytes partRow(int index) {
    return Bytes.wrap(after(RowKind.PART.key(LENGTH + Integer.BYTES)).putInt(index).array());
  }

  @Override
  public int compareTo(KeyId other) {
    return group == other.group ? id.compareTo(other.id) : Integer.compare(group, other.group);
  }

  private ByteBuffer after(ByteBuffer kind) {
    return kind.putInt(group)
        .putLong(id.getMostSignificantBits())
        .putLong(id.getLeastSignificantBits());
  }
}
