package dev.lull.engine.window;

import static dev.lull.engine.window.WritePlan.LockMode.APPEND;
import static dev.lull.engine.window.WritePlan.LockMode.SHARED;
import static java.util.Objects.requireNonNull;

import dev.lull.engine.history.EventLog;
import dev.lull.engine.history.Fates;
import dev.lull.engine.history.Release;
import dev.lull.engine.metrics.RuleCounts;
import dev.lull.engine.watch.WatchEventOrigins;
import dev.lull.rules.coalesce.Edge;
import dev.lull.rules.coalesce.Policy;
import dev.lull.rules.coalesce.SourceRules;
import dev.lull.rules.coalesce.Window;
import dev.lull.rules.coalesce.WindowKey;
import dev.lull.rules.event.Event;
import dev.lull.rules.watch.Notice;
import dev.lull.rules.watch.WatchKey;
import dev.lull.support.database.StatementBatch;
import dev.lull.support.text.Text;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one transaction releases, in order, and the windows that it ends without an event. */
public final class Releases {

  /** Putting together the event of a window above this size takes its own transaction. */
  static final int LARGE_WINDOW = 1 << 20;

  /** A plan that releases more than this is sent in parts, which bounds its memory. */
  private static final int CHUNK_CHARS = 8 << 20;

  private final WriteTransaction transaction;
  private final List<Output> outputs = new ArrayList<>();
  private final RuleCounts counts = new RuleCounts();
  private final Fates fates = new Fates();
  private final WatchEventOrigins origins = new WatchEventOrigins();
  private boolean hasLargeWindow;
  private Consumer<EventLog> announce = log -> {};

  /** The event of this window could not be put together. */
  public static final class WindowFailed extends RuntimeException {
    private final transient UUID window;

    WindowFailed(UUID window, Throwable cause) {
      super("window " + window + " cannot be closed: " + cause, cause);
      this.window = window;
    }

    public UUID window() {
      return window;
    }
  }

  private sealed interface Output {
    int size();
  }

  private record Passed(String source, Event event, boolean endsEntity) implements Output {
    @Override
    public int size() {
      return event.size();
    }
  }

  /** A window opened or closed. {@code row} is null unless a stored window has closed. */
  private record Crossed(
      WindowKey key,
      UUID window,
      @Nullable String entityId,
      Edge edge,
      StoredKey.@Nullable Version row)
      implements Output {
    @Override
    public int size() {
      return edge.releases() ? edge.window().size() : 0;
    }

    boolean hasParts() {
      return edge.window().policy().keepsParts();
    }

    boolean needsPayload() {
      return row != null
          && edge.releases()
          && (hasParts() || edge.window().contents().held() == null);
    }
  }

  /** A watch's event. {@code last} is null if it must be read from the key's row, of this size. */
  private record Noticed(Notice notice, StoredWatch.@Nullable LastEvent last, int storedSize)
      implements Output {
    @Override
    public int size() {
      return last == null ? storedSize : last.data().length();
    }
  }

  Releases(WriteTransaction transaction) {
    this.transaction = transaction;
  }

  public RuleCounts counts() {
    return counts;
  }

  public Fates fates() {
    return fates;
  }

  public boolean hasLargeWindow() {
    return hasLargeWindow;
  }

  public void pass(SourceRules source, Event event) {
    outputs.add(new Passed(source.name(), event, source.endsEntity(event)));
  }

  /** Hands the released events to this node's log. Call it only after the commit. */
  public void announceTo(EventLog log) {
    announce.accept(log);
  }

  void add(StoredKey key, Edge edge, StoredKey.@Nullable Version row) {
    Event held = edge.window().contents().held();
    if (edge.closing()) {
      int onOpening = edge.window().policy().emit() == Policy.Emit.LAST ? 0 : 1;
      counts.closed(
          key.key.source(),
          key.key.rule(),
          edge.window().count(),
          onOpening + (edge.releases() ? 1 : 0));
    }
    hasLargeWindow |= edge.releases() && edge.window().size() > LARGE_WINDOW;
    outputs.add(
        new Crossed(
            key.key, key.windowId(), held == null ? key.entityId : held.entityId(), edge, row));
  }

  void add(Notice notice, StoredWatch.@Nullable LastEvent last, int storedSize) {
    outputs.add(new Noticed(notice, last, storedSize));
  }

  /** The rows of closed windows are deleted in the given mode. */
  void addToPlan(WritePlan.LockMode toDelete) {
    for (int start = 0, end = 0; start < outputs.size(); start = end) {
      for (long chars = 0; end < outputs.size() && chars < CHUNK_CHARS; end++) {
        chars += outputs.get(end).size();
      }
      if (start > 0) {
        transaction.sendPart();
      }
      addToPlan(outputs.subList(start, end), toDelete);
    }
    StatementBatch inserts = new StatementBatch();
    fates.save(inserts, transaction.now());
    origins.save(inserts, transaction.now());
    transaction.plan().add(SHARED, inserts);
  }

  private void addToPlan(List<Output> chunk, WritePlan.LockMode toDelete) {
    List<Crossed> stored = new ArrayList<>();
    List<UUID> watchedToRead = new ArrayList<>();
    for (Output output : chunk) {
      if (output instanceof Crossed crossed && crossed.row != null) {
        stored.add(crossed);
      } else if (output instanceof Noticed noticed && noticed.last == null) {
        watchedToRead.add(noticed.notice.key().id());
      }
    }
    List<Crossed> toRead = stored.stream().filter(Crossed::needsPayload).toList();
    Map<UUID, WindowReader.Payload> payloads =
        new WindowReader(transaction)
            .payloads(
                toRead.stream().map(crossed -> crossed.key.id()).toList(),
                toRead.stream().filter(Crossed::hasParts).map(Crossed::window).toList());
    new WindowWriter(transaction)
        .remove(
            toDelete,
            stored.stream()
                .map(
                    crossed ->
                        new WindowWriter.Closed(
                            crossed.key.id(), requireNonNull(crossed.row), crossed.hasParts()))
                .toList());

    Map<UUID, StoredWatch.LastEvent> lastEvents =
        new WatchRows(transaction).lastEvents(watchedToRead);
    List<Release> releases = new ArrayList<>(chunk.size());
    for (Output output : chunk) {
      if (output instanceof Passed passed) {
        releases.add(
            new Release(
                passed.source, passed.event.entityId(), passed.event, passed.endsEntity, null));
        counts.released(passed.source, "", null);
      } else if (output instanceof Noticed noticed) {
        releases.add(release(noticed, lastEvents));
      } else if (output instanceof Crossed crossed && crossed.edge.releases()) {
        releases.add(release(crossed, assemble(crossed, payloads)));
      } else if (output instanceof Crossed crossed && crossed.edge.closing()) {
        fates.windowEnded(crossed.key, crossed.window, crossed.entityId, crossed.edge);
      }
    }
    if (!releases.isEmpty()) {
      StatementBatch append = new StatementBatch();
      announce = EventLog.append(append, transaction.catalog()::sourceId, releases);
      transaction.plan().add(APPEND, append);
    }
  }

  private static Event assemble(Crossed crossed, Map<UUID, WindowReader.Payload> payloads) {
    Edge edge = crossed.edge;
    if (crossed.needsPayload()) {
      WindowReader.Payload stored = WindowReader.payloadOf(payloads, crossed.window);
      edge = edge.with(edge.window().contents().after(stored.held(), stored.parts()));
    }
    try {
      return edge.event();
    } catch (RuntimeException | VirtualMachineError e) {
      throw new WindowFailed(crossed.window, e);
    }
  }

  private Release release(Noticed noticed, Map<UUID, StoredWatch.LastEvent> read) {
    WatchKey key = noticed.notice.key();
    StoredWatch.LastEvent last = noticed.last != null ? noticed.last : read.get(key.id());
    if (last == null) {
      // Another transaction has dropped the key since it was read.
      throw new WriteTransaction.NeedsLock();
    }
    Event event = noticed.notice.event(last.data());
    String cause = Text.word(noticed.notice.cause());
    counts.noticed(key.source(), key.watch(), cause);
    origins.add(key.source(), event, last.entityId(), last.eventId());
    return new Release(
        key.source(),
        key.key(),
        event,
        false,
        Release.Origin.ofWatch(key.watch(), cause, dueAt(key.source(), noticed.notice.at())));
  }

  private Release release(Crossed crossed, Event event) {
    Window window = crossed.edge.window();
    WindowKey key = crossed.key;
    counts.released(
        key.source(),
        key.rule(),
        crossed.edge.closing() ? Duration.between(window.heldSince(), transaction.now()) : null);
    return new Release(
        key.source(),
        crossed.edge.laneKey(key, event.entityId()),
        event,
        crossed.edge.endsEntity(),
        new Release.Origin(
            key.rule(),
            Text.word(crossed.edge.closedBy()),
            crossed.window,
            crossed.edge.count(),
            window.firstSeenAt(),
            window.policy(),
            dueAt(key.source(), crossed.edge.dueAt())));
  }

  /** Only a stage can lag behind its deadlines, so no other source's events record theirs. */
  private @Nullable Instant dueAt(String source, Instant deadline) {
    return transaction.catalog().isStage(source)
        ? Times.earlier(deadline, transaction.now())
        : null;
  }
}
