package dev.lull.sink.sse;

import dev.lull.sink.delivery.DeliveryCounters;
import dev.lull.sink.delivery.DeliveryOutcome;
import dev.lull.sink.delivery.Sink;
import dev.lull.sink.delivery.SinkContext;
import dev.lull.sink.delivery.SinkType;
import dev.lull.support.concurrent.Loop;
import dev.lull.support.database.DatabaseException;
import dev.lull.support.http.Endpoint;
import dev.lull.support.text.Times;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Writes an SSE sink's streams from one job, without ever waiting for a client. Catching up and
 * following live are the same thing, a read after a cursor, so nothing can fall between them.
 */
final class SseHub implements SinkType.Running {

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);

  private final String name;
  private final SseSink settings;
  private final int maxClients;
  private final SinkContext context;
  private final SsePages pages;
  private final DeliveryCounters counters;
  private final Loop job;

  private final Queue<SseClient> arrived = new ConcurrentLinkedQueue<>();
  private final List<SseClient> clients = new ArrayList<>();
  private volatile boolean hasClients;
  private volatile boolean stopping;
  private volatile boolean closed;
  private @Nullable Gauge gauge;

  SseHub(Sink sink, SseSink settings, int maxClients, SinkContext context) {
    this.name = sink.name();
    this.settings = settings;
    this.maxClients = maxClients;
    this.context = context;
    this.counters = new DeliveryCounters(name, context.registry());
    this.job = context.threads().job("Streaming " + name, this::runOnce);
    this.pages = new SsePages(sink, context, counters, job::wake);
  }

  @Override
  public void start() {
    job.start();
    gauge =
        Gauge.builder("lull.stream.clients", clients, List::size)
            .description("Clients of an SSE sink on this node.")
            .tag("sink", name)
            .register(context.registry());
  }

  @Override
  public Map<String, Endpoint> routes() {
    return Map.of(settings.target(), exchange -> settings.connect(exchange, this::add));
  }

  @Override
  public void logGrew() {
    if (hasClients) {
      job.wake();
    }
  }

  @Override
  public void hangUp() {
    stopping = true;
    job.wake();
  }

  @Override
  public void close() {
    stopping = true;
    job.close();
    closed = true;
    runOnce();
    Optional.ofNullable(gauge).ifPresent(context.registry()::remove);
  }

  private void add(SseClient client) {
    arrived.add(client);
    job.wake();
    if (closed && arrived.remove(client)) {
      client.refuse(context.log().head(), "the sink is stopping or restarting");
    }
  }

  private Duration runOnce() {
    admit();
    clients.removeIf(SseClient::isGone);
    if (stopping) {
      clients.forEach(SseClient::hangUp);
      clients.clear();
    }
    hasClients = !clients.isEmpty();
    long head = context.log().head();
    Duration idle = Loop.UNTIL_WOKEN;
    boolean databaseAnswers = true;
    Set<Long> behind = new HashSet<>();
    for (SseClient client : clients) {
      boolean sent = false;
      if (databaseAnswers && client.isReady() && client.cursor < head) {
        try {
          sent = sendNext(client, head);
        } catch (DatabaseException | OutOfMemoryError e) {
          databaseAnswers = false;
        }
      }
      if (client.cursor < head) {
        behind.add(client.cursor);
      }
      idle = Times.shorter(idle, keepAlive(client));
      if (client.isReady() && client.cursor < head) {
        idle = Times.shorter(idle, sent ? Duration.ZERO : RETRY_INTERVAL);
      }
    }
    pages.keepFor(behind);
    return idle;
  }

  /** Sends a heartbeat if one is due, and returns the time until the next. */
  private Duration keepAlive(SseClient client) {
    Duration heartbeat = settings.heartbeat();
    if (client.isReady() && client.silence().compareTo(heartbeat) >= 0) {
      client.tell("heartbeat", "ping");
    }
    return client.isReady()
        ? heartbeat.minus(Times.shorter(client.silence(), heartbeat))
        : heartbeat;
  }

  /**
   * A browser never comes back after an error status, so a stream opens even while the database is
   * away or the gateway is stopping. It then starts from the last event that this node knows of.
   */
  private void admit() {
    List<SseClient> newcomers = new ArrayList<>();
    for (SseClient client = arrived.poll(); client != null; client = arrived.poll()) {
      newcomers.add(client);
    }
    hasClients |= !newcomers.isEmpty();
    boolean isCurrent = !newcomers.isEmpty() && refresh();
    long head = context.log().head();
    for (SseClient client : newcomers) {
      if (clients.size() >= maxClients) {
        client.refuse(head, "this sink already has " + maxClients + " clients");
      } else {
        client.open(head, isCurrent, settings.heartbeat(), job::wake);
        clients.add(client);
      }
    }
  }

  private boolean refresh() {
    try {
      context.log().refresh();
      return true;
    } catch (DatabaseException e) {
      return false;
    }
  }

  /** Returns false if there is no memory for the next events. */
  private boolean sendNext(SseClient client, long head) {
    SsePages.Page page = pages.after(client.cursor, head);
    if (page == null) {
      return false;
    }
    if (Math.max(client.cursor, client.gapThrough) < page.trimmedThrough()) {
      client.gapThrough = page.trimmedThrough();
      client.tell("gap", "retention has removed events up to id " + page.trimmedThrough());
      return true;
    }
    SsePages.Frames frames = pages.frames(page, client.cursor, client.types);
    if (frames == null) {
      return false;
    }
    client.cursor = page.through();
    if (frames.count() > 0) {
      client.write(frames.bytes(), frames.written());
      counters.record(DeliveryOutcome.DELIVERED, frames.count());
    } else {
      frames.written().run();
    }
    return true;
  }
}
