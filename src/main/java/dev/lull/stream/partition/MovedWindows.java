package dev.lull.stream.partition;

import dev.lull.rules.coalesce.Arrival;
import dev.lull.rules.coalesce.Route;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.event.Event;
import dev.lull.stream.state.KeyId;
import dev.lull.stream.state.KeyRow;
import dev.lull.stream.state.KeyRows;
import dev.lull.stream.state.RowKind;
import dev.lull.stream.state.StateDecoder;
import dev.lull.stream.state.StateEncoder;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Closes the windows that an edit has moved: those whose held event the new rules would place under
 * another group, which happens only to or from a rule's own key. The entity's next event goes
 * elsewhere and cannot close them, so they close before any partition takes such an event.
 */
final class MovedWindows {

  private final KeyValueStore<Bytes, byte[]> store;
  private final KeyRows keys;
  private final PartitionWindows windows;
  private final Map<Search, Bytes> positions = new HashMap<>();

  /** The sources that are known to have no moved window left, under the rules that run here. */
  private final Set<String> inPlace = new HashSet<>();

  /**
   * One scan for moved windows. All partitions that ask share a scan, unless this one still runs
   * other rules. It may then open a moved window behind the scan, so each gets a scan of its own.
   */
  private record Search(String source, String rules, @Nullable Integer origin) {}

  MovedWindows(KeyValueStore<Bytes, byte[]> store, KeyRows keys, PartitionWindows windows) {
    this.store = store;
    this.keys = keys;
    this.windows = windows;
  }

  /** Records how a source's rules assign events to groups, and says whether that has changed. */
  boolean notePlacement(SourceRules source) {
    UUID name = Text.fingerprint(source.name());
    Bytes row = RowKind.PLACEMENT.of(name.getMostSignificantBits(), name.getLeastSignificantBits());
    byte[] before = store.get(row);
    UUID placement = Text.fingerprint(placement(source.rules()));
    if (before != null && placement.equals(new StateDecoder(before).uuidOrNull())) {
      return false;
    }
    store.put(row, new StateEncoder(20).uuid(placement).toBytes());
    return before != null;
  }

  /**
   * Closes some moved windows, and returns true if none is left. {@code edited} is the stored form
   * of the rules of the partition that asks. During a rolling restart they differ from {@code
   * source}.
   */
  boolean closeSome(SourceRules source, String edited, int origin, Instant now) {
    String name = source.name();
    boolean runsHere = edited.equals(RuleReader.store(source.rules()));
    if (runsHere && (inPlace.contains(name) || !keys.hasWindowsFromBeforeAnEdit(name))) {
      return true;
    }
    List<Rule> rules = RuleReader.restore(name, edited);
    Search search = new Search(name, edited, runsHere ? null : origin);
    KeyRows.Found found =
        keys.search(
            positions.getOrDefault(search, RowKind.KEY.first()),
            key -> key.windowKey().source().equals(name) && isMoved(key, rules));
    found.keys().forEach(key -> windows.closeForEdit(key, now));
    positions.compute(search, (same, before) -> found.next());
    if (found.next() == null && runsHere) {
      inPlace.add(name);
    }
    return found.next() == null;
  }

  private static boolean isMoved(KeyRow key, List<Rule> rules) {
    Event held = key.held();
    if (held.entityId() == null) {
      return false;
    }
    String group =
        Route.of(held, rules, note -> {}) instanceof Arrival arrival
            ? KeyId.groupOf(arrival)
            : held.entityId();
    return KeyId.hash(group) != key.id().group();
  }

  /** The settings that decide an event's group. There are none if all rules group by entity. */
  private static String[] placement(List<Rule> rules) {
    if (rules.stream().allMatch(rule -> rule.policy().groupsByEntity())) {
      return new String[0];
    }
    return rules.stream()
        .map(rule -> Arrays.asList(rule.match(), rule.when(), rule.policy().key()))
        .map(settings -> Json.of(settings).toString())
        .toArray(String[]::new);
  }
}
