package dev.lull.source.fetch;

import dev.lull.engine.ingest.Checkpoint;
import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.Draft;
import dev.lull.source.DropAndRedact;
import dev.lull.support.concurrent.MemoryBudget;
import dev.lull.support.concurrent.MemoryReservation;
import dev.lull.support.config.ConfigFile;
import dev.lull.support.config.Section;
import dev.lull.support.json.Json;
import dev.lull.support.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * Runs a fetcher by hand, without a database. It does not dedupe, drop or redact events, so that a
 * test sees every repeat.
 */
public final class InMemoryFetch implements AutoCloseable {

  /** What a commit throws when it has been told to fail. */
  public static final class CommitFailed extends RuntimeException {}

  private final UUID id = UUID.randomUUID();
  private final List<Incoming> committed = new ArrayList<>();
  private final TreeMap<String, Json> snapshots = new TreeMap<>();
  private final Map<String, String> entities = new HashMap<>();
  private final Map<String, String> warnings = new LinkedHashMap<>();
  public final MemoryBudget budget = new MemoryBudget(64 << 20);
  private final StepMemory memory = new StepMemory(budget, "test");
  private Fetcher fetcher;
  private Json cursor = Json.NULL;
  private SlotStatus slot;
  private String origin;
  private List<String> redacted = List.of();
  private Duration skew = Duration.ZERO;
  private Boolean failAfterStoring;
  private Instant databaseChangedAt = Instant.EPOCH;
  private int taken;
  private Staged staged;
  private Fetcher.Session session;

  public InMemoryFetch(Fetcher fetcher) {
    this.fetcher = fetcher;
  }

  /** A source's settings, for making a fetcher of. */
  public static Section section(String yaml) {
    return new ConfigFile("lull.yaml", yaml, Map.of()).root().section();
  }

  /** Paths, without wildcards, that {@link Progress#mayKeep} forbids. */
  public InMemoryFetch redacting(String... paths) {
    redacted = List.of(paths);
    return this;
  }

  /** One step and its commit. A failure closes the session, and is thrown. */
  public Next step() {
    try {
      if (session == null) {
        staged = new Staged();
        session = fetcher.open(staged);
      }
      Next next = session.step();
      staged.commit();
      return next;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    } catch (RuntimeException e) {
      restart();
      throw e;
    } finally {
      memory.release();
    }
  }

  /** Steps until the source has caught up, and returns {@link #take}. */
  public List<Event> poll() {
    stepUntil(() -> step().caughtUp(), () -> {});
    return take();
  }

  /** Steps until there are this many new events, and returns {@link #take}. */
  public List<Event> await(int count) {
    stepUntil(() -> committed.size() - taken >= count);
    return take();
  }

  public void stepUntil(BooleanSupplier done) {
    stepUntil(done, this::step);
  }

  private void stepUntil(BooleanSupplier done, Runnable step) {
    Instant deadline = Instant.now().plusSeconds(60);
    while (!done.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("still waiting, with " + take());
      }
      step.run();
    }
  }

  /** The events committed since the last call. */
  public List<Event> take() {
    List<Event> events = committed.stream().skip(taken).map(Incoming::event).toList();
    taken = committed.size();
    return events;
  }

  /** All that was ever committed. */
  public List<Incoming> committed() {
    return List.copyOf(committed);
  }

  public boolean isOpen() {
    return session != null;
  }

  /** Ends the session, as a crash or a move of the lease does. */
  public void restart() {
    if (session != null) {
      session.close();
    }
    session = null;
  }

  /** Goes on from the same state with other settings. */
  public void restart(Fetcher changed) {
    restart();
    fetcher = changed;
  }

  /** Makes the next commit that has something to store throw, before or after it has stored it. */
  public void failNextCommit(boolean afterStoring) {
    failAfterStoring = afterStoring;
  }

  public void reset() {
    restart();
    clear();
    warnings.clear();
  }

  public void erase(String entity) {
    snapshots.keySet().removeIf(key -> entity.equals(entities.get(key)));
    warnings.remove(entity);
  }

  /** Moves {@link Progress#now} on. */
  public void advance(Duration time) {
    skew = skew.plus(time);
  }

  public Json cursor() {
    return cursor;
  }

  /** Puts an earlier cursor back, as a restore of Lull's database does. */
  public void restoreCursor(Json earlier) {
    restart();
    cursor = earlier;
  }

  /** Records a failover or a restore of Lull's database, which ends the session. */
  public void noticeDatabaseChange() {
    restart();
    databaseChangedAt = Instant.now();
  }

  public SlotStatus slot() {
    return slot;
  }

  public SortedMap<String, Json> snapshots() {
    return new TreeMap<>(snapshots);
  }

  /** Each subject's warning and advice. */
  public Map<String, String> warnings() {
    return new LinkedHashMap<>(warnings);
  }

  @Override
  public void close() {
    restart();
  }

  private void clear() {
    cursor = Json.NULL;
    snapshots.clear();
  }

  private final class Staged implements Progress {
    private final List<Runnable> changes = new ArrayList<>();
    private final Map<String, Json> written = new HashMap<>();
    private final DropAndRedact dropAndRedact = DropAndRedact.read(section("{}"));
    private Json movedTo = cursor;

    @Override
    public UUID id() {
      return id;
    }

    @Override
    public Instant now() {
      return Instant.now().plus(skew);
    }

    @Override
    public void belongsTo(String present) {
      if (origin != null && !origin.equals(present)) {
        clear();
        movedTo = Json.NULL;
        warnings.put("origin", "its address or account has changed");
      }
      origin = present;
    }

    @Override
    public Json cursor() {
      return movedTo;
    }

    @Override
    public void moveCursor(Json next) {
      movedTo = next;
      changes.add(() -> cursor = next);
    }

    @Override
    public Instant databaseChangedAt() {
      return databaseChangedAt;
    }

    @Override
    public Map<String, Json> snapshots(Collection<String> keys) {
      Map<String, Json> found = new HashMap<>();
      keys.forEach(key -> found.compute(key, (k, v) -> written.getOrDefault(k, snapshots.get(k))));
      return found;
    }

    @Override
    public SortedMap<String, Json> scan(String prefix, String after, int limit) {
      TreeMap<String, Json> all = new TreeMap<>(snapshots);
      all.putAll(written);
      SortedMap<String, Json> page = new TreeMap<>();
      all.tailMap(after, false).entrySet().stream()
          .filter(entry -> entry.getValue() != null && entry.getKey().startsWith(prefix))
          .limit(limit)
          .forEach(entry -> page.put(entry.getKey(), entry.getValue()));
      return page;
    }

    @Override
    public void remember(String key, String entity, Json snapshot) {
      written.put(key, snapshot);
      changes.add(() -> snapshots.put(key, snapshot));
      changes.add(() -> entities.put(key, entity));
    }

    @Override
    public void forget(String key) {
      written.put(key, null);
      changes.add(() -> snapshots.remove(key));
    }

    @Override
    public boolean mayKeep(String path) {
      return redacted.stream()
          .noneMatch(cut -> (cut + ".").startsWith(path + ".") || path.startsWith(cut + "."));
    }

    @Override
    public void emit(Event event) {
      emit(new Incoming(event, Text.fingerprint(event.id())));
    }

    @Override
    public Incoming check(Draft draft) {
      return Drafts.toIncoming(draft, "test", dropAndRedact);
    }

    @Override
    public void emit(Incoming incoming) {
      changes.add(() -> committed.add(incoming));
    }

    @Override
    public MemoryReservation reserveMemory(long size, long events) {
      return memory.reserve(size, events);
    }

    @Override
    public <T> Inbox<T> newInbox() {
      return memory.newInbox();
    }

    @Override
    public boolean isFull() {
      return changes.size() >= 1000;
    }

    @Override
    public void warn(String subject, String what, String advice) {
      changes.add(() -> warnings.put(subject, what + "; " + advice));
    }

    @Override
    public void withdrawWarning(String subject) {
      changes.add(() -> warnings.remove(subject));
    }

    @Override
    public void reportSlot(SlotStatus status) {
      changes.add(() -> slot = status);
    }

    @Override
    public void commitWith(Checkpoint statements) {
      throw new UnsupportedOperationException("there is no database here");
    }

    @Override
    public OwnRecords ownRecords() {
      throw new UnsupportedOperationException("there is no database here");
    }

    @Override
    public void commit() {
      Boolean fail = changes.isEmpty() ? null : failAfterStoring;
      if (!Boolean.FALSE.equals(fail)) {
        changes.forEach(Runnable::run);
      }
      changes.clear();
      written.clear();
      if (fail != null) {
        failAfterStoring = null;
        throw new CommitFailed();
      }
    }
  }
}
