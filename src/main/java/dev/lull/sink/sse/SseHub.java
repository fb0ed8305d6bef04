package dev.lull.sink.sse;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lull.concurrent.Loop;
import dev.lull.concurrent.Throttle;
import dev.lull.database.Database;
import dev.lull.database.DatabaseException;
import dev.lull.delivery.DeliveryCounters;
import dev.lull.delivery.DeliveryOutcome;
import dev.lull.delivery.Sink;
import dev.lull.delivery.SinkContext;
import dev.lull.history.EventLog;
import dev.lull.http.Problem;
import dev.lull.text.Times;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Writes an SSE sink's streams from one thread, without ever waiting for a client. Catching up and
 * following live are the same thing, a read after a cursor, so nothing can fall between them.
 */
final class SseHub implements AutoCloseable {

  private static final int MAX_CLIENTS = 10_000;

  /** Nobody announces the events of a commit whose answer was lost. */
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Duration heartbeat;
  private final Database database;
  private final SsePages pages;
  private final DeliveryCounters log;
  private final Loop loop;
  private final BlockingQueue<SseClient> arrived = new LinkedBlockingQueue<>(MAX_CLIENTS);
  private final List<SseClient> clients = new ArrayList<>();
  private final AtomicBoolean logGrew = new AtomicBoolean();
  private final Throttle polling = new Throttle(POLL);
  private volatile boolean stopping;
  private long head;

  SseHub(Sink sink, Duration heartbeat, SinkContext context) {
    this.heartbeat = heartbeat;
    this.database = context.database();
    this.log = new DeliveryCounters(sink.name(), context.registry());
    this.pages = new SsePages(sink, database, log);
    Gauge.builder("lull.stream.clients", clients, List::size)
        .description("Clients of an SSE sink on this node.")
        .tag("sink", sink.name())
        .register(context.registry());
    this.loop = new Loop("streaming " + sink.name(), this::runOnce).start();
  }

  void add(SseClient client) {
    if (!arrived.offer(client)) {
      throw Problem.overloaded();
    }
    loop.wake();
  }

  void logGrew() {
    logGrew.set(true);
    loop.wake();
  }

  void hangUp() {
    stopping = true;
    loop.wake();
  }

  @Override
  public void close() {
    loop.close();
  }

  private Duration runOnce() {
    admit();
    clients.removeIf(SseClient::isGone);
    if (stopping) {
      clients.forEach(SseClient::hangUp);
      clients.clear();
    }
    if (clients.isEmpty()) {
      pages.clear();
      return heartbeat;
    }
    if (logGrew.getAndSet(false) || polling.allows()) {
      head = database.transaction(EventLog::head);
    }
    Duration idle = POLL;
    for (SseClient client : clients) {
      if (client.isReady()) {
        idle = Times.shorter(idle, serve(client));
      }
    }
    return idle;
  }

  private void admit() {
    List<SseClient> newcomers = new ArrayList<>();
    if (arrived.drainTo(newcomers) == 0) {
      return;
    }
    try {
      head = database.transaction(EventLog::head);
    } catch (DatabaseException e) {
      newcomers.forEach(client -> client.refuse(e));
      return;
    }
    for (SseClient client : newcomers) {
      if (stopping || clients.size() >= MAX_CLIENTS) {
        client.refuse(Problem.overloaded());
      } else {
        client.cursor = requireNonNullElse(client.cursor, head);
        client.open(heartbeat, loop::wake);
        clients.add(client);
      }
    }
  }

  /** Writes what the client is due next, and returns how long until it needs anything more. */
  private Duration serve(SseClient client) {
    long cursor = requireNonNull(client.cursor);
    if (cursor > head) {
      client.cursor = head;
      client.tell(
          "gap",
          "the id "
              + cursor
              + " is ahead of this gateway, which may have been restored from a backup");
    } else if (cursor < head) {
      SsePages.Page page = pages.after(cursor, head);
      if (cursor < page.trimmedThrough() && !client.toldOfGap) {
        client.toldOfGap = true;
        client.tell("gap", "retention has removed events up to id " + page.trimmedThrough());
        return Duration.ZERO;
      }
      client.cursor = page.through();
      SsePages.Frames frames = page.frames(cursor, client.types);
      if (frames.count() > 0) {
        client.write(frames.bytes());
        log.record(Map.of(DeliveryOutcome.DELIVERED, frames.count()));
      }
    }
    if (client.isReady() && client.silence().compareTo(heartbeat) >= 0) {
      client.tell("heartbeat", "ping");
    }
    return client.isReady() && client.cursor < head
        ? Duration.ZERO
        : heartbeat.minus(Times.shorter(client.silence(), heartbeat));
  }
}
