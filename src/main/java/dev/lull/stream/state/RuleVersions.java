package dev.lull.stream.state;

import static java.util.Objects.requireNonNull;

import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.Rule;
import dev.lull.rules.coalesce.RuleReader;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.support.text.Text;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The rule settings that a partition's windows opened with. A window refers to them by a number,
 * and keeps them when its rule is edited or removed.
 */
public final class RuleVersions {

  private final KeyValueStore<Bytes, byte[]> store;
  private final StreamMeters meters;
  private final NavigableMap<Integer, Version> byNumber = new TreeMap<>();
  private final IdentityHashMap<Rule, Version> byRule = new IdentityHashMap<>();

  /** A hash of each source's whole list of rules, since editing one rule affects those after it. */
  private final Map<String, String> currentHashes = new HashMap<>();

  /** For each source, how many open windows are from before an edit. */
  private final Map<String, Long> outdated = new HashMap<>();

  /** One rule as it was in one version of its source's list of rules. */
  final class Version {
    final int number;
    final String source;
    final String rule;
    final Policy policy;
    private final boolean current;
    private final AtomicLong gauge;
    private long open;
    private long saved;

    private Version(int number, String source, String rulesHash, String rule, Policy policy) {
      this.number = number;
      this.source = source;
      this.rule = rule;
      this.policy = policy;
      this.current = rulesHash.equals(currentHashes.get(source));
      this.gauge = meters.openWindows(source, rule);
    }

    void count(long windows) {
      open += windows;
      gauge.addAndGet(windows);
      if (!current) {
        outdated.merge(source, windows, Long::sum);
      }
    }
  }

  public RuleVersions(
      KeyValueStore<Bytes, byte[]> store, List<SourceRules> sources, StreamMeters meters) {
    this.store = store;
    this.meters = meters;
    sources.forEach(source -> currentHashes.put(source.name(), hashOf(source)));
    try (KeyValueIterator<Bytes, byte[]> rows =
        store.range(RowKind.RULE.first(), RowKind.RULE.last())) {
      rows.forEachRemaining(
          row -> {
            StateDecoder in = new StateDecoder(row.value);
            int number = (int) ByteBuffer.wrap(row.key.get()).getLong(1);
            byNumber.put(
                number,
                new Version(number, in.text(), in.text(), in.text(), Policy.fromJson(in.json())));
          });
    }
    for (Version version : byNumber.values()) {
      byte[] count = store.get(RowKind.OPEN.of(version.number));
      version.saved = count == null ? 0 : new StateDecoder(count).number();
      version.count(version.saved);
    }
  }

  Version numbered(int number) {
    return requireNonNull(byNumber.get(number));
  }

  /** The version of a rule that is in the file now. */
  Version of(Rule rule) {
    return byRule.computeIfAbsent(rule, this::findOrAdd);
  }

  boolean hasOutdatedWindows(String source) {
    return outdated.getOrDefault(source, 0L) > 0;
  }

  void save() {
    for (Version version : byNumber.values()) {
      if (version.saved != version.open) {
        store.put(
            RowKind.OPEN.of(version.number), new StateEncoder(10).number(version.open).toBytes());
        version.saved = version.open;
      }
    }
  }

  /** Deletes the former versions whose last window has closed. */
  void sweep() {
    for (Version version : List.copyOf(byNumber.values())) {
      if (!version.current && version.open == 0) {
        store.put(RowKind.RULE.of(version.number), null);
        store.put(RowKind.OPEN.of(version.number), null);
        byNumber.remove(version.number);
      }
    }
  }

  /** Takes this partition's windows out of the gauges, since another instance will show them. */
  public void close() {
    byNumber.values().forEach(version -> version.gauge.addAndGet(-version.open));
  }

  private Version findOrAdd(Rule rule) {
    for (Version known : byNumber.values()) {
      if (known.current && known.source.equals(rule.source()) && known.rule.equals(rule.name())) {
        return known;
      }
    }
    String rulesHash = requireNonNull(currentHashes.get(rule.source()));
    int number = byNumber.isEmpty() ? 0 : byNumber.lastKey() + 1;
    Version added = new Version(number, rule.source(), rulesHash, rule.name(), rule.policy());
    byNumber.put(number, added);
    StateEncoder row = new StateEncoder(512).text(added.source).text(rulesHash).text(added.rule);
    store.put(RowKind.RULE.of(number), row.json(added.policy.toJson()).toBytes());
    return added;
  }

  private static String hashOf(SourceRules source) {
    return Text.fingerprint(RuleReader.store(source.rules())).toString();
  }
}
