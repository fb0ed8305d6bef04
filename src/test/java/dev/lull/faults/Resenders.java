package dev.lull.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.support.concurrent.Threads;
import dev.lull.support.text.Text;
import dev.lull.testing.Client;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Senders of numbered events, who resend each request, to any node, until it is acknowledged. */
final class Resenders {

  private static final int SENDERS = 8;
  private static final int ENTITIES_EACH = 4;
  private static final int MOST_PER_REQUEST = 40;

  private final List<? extends Client> nodes;
  private final Map<String, Long> acknowledged = new ConcurrentHashMap<>();
  private final AtomicLong resent = new AtomicLong();
  private final Set<String> atRisk = ConcurrentHashMap.newKeySet();

  /** Rises when a time of risk begins and when it ends, so it is odd during one. */
  private final AtomicLong riskPhase = new AtomicLong();

  private final List<CompletableFuture<Void>> running;
  private volatile long target = Long.MAX_VALUE;

  Resenders(List<? extends Client> nodes, long seed) {
    this.nodes = nodes;
    Executor threads = Threads.pool("sender", SENDERS);
    this.running =
        IntStream.range(0, SENDERS)
            .mapToObj(
                sender ->
                    CompletableFuture.runAsync(
                        () -> send(sender, new Random(seed + sender)), threads))
            .toList();
  }

  /**
   * Lets them go on until this many events are acknowledged, and gives the count of each entity.
   */
  Map<String, Long> finishAt(long events) {
    target = events;
    running.forEach(sender -> sender.orTimeout(20, TimeUnit.MINUTES).join());
    return acknowledged;
  }

  static String eventId(String entity, long number) {
    return entity + "/" + number;
  }

  long total() {
    return acknowledged.values().stream().mapToLong(Long::longValue).sum();
  }

  /** From now on, the database may lose what it commits. */
  void beginRisk() {
    riskPhase.incrementAndGet();
  }

  void endRisk() {
    riskPhase.incrementAndGet();
  }

  /** The ids of the events whose acknowledged request overlapped a time of risk. */
  Set<String> atRisk() {
    return atRisk;
  }

  long resent() {
    return resent.get();
  }

  private void send(int sender, Random random) {
    while (total() < target) {
      Map<String, Long> counts = new HashMap<>();
      List<String> ids = new ArrayList<>();
      StringBuilder body = new StringBuilder();
      for (int left = 1 + random.nextInt(MOST_PER_REQUEST); left > 0; left--) {
        Treatment treatment = Treatment.pick(random);
        String entity = treatment.entity(sender, random.nextInt(ENTITIES_EACH));
        long number = counts.getOrDefault(entity, acknowledged.getOrDefault(entity, 0L));
        body.append(
            Client.json(
                "{'event_type':'%s','entity_id':'%s','event_id':'%s','data':%d}",
                Text.word(treatment), entity, eventId(entity, number), number));
        ids.add(eventId(entity, number));
        counts.put(entity, number + 1);
      }
      long phase;
      do {
        // A pace that leaves the nodes time to start.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(15));
        phase = riskPhase.get();
      } while (!isTaken(nodes.get(random.nextInt(nodes.size())), body.toString()));
      if (phase % 2 == 1 || phase != riskPhase.get()) {
        atRisk.addAll(ids);
      }
      acknowledged.putAll(counts);
    }
  }

  private boolean isTaken(Client node, String body) {
    try {
      // Giving up on a paused node leaves it a request to act on long after the resend.
      int status =
          node.send(Duration.ofSeconds(2), "POST", "/ingest/s", body.getBytes(UTF_8)).status();
      assertThat(status).isIn(202, 503);
      resent.addAndGet(status == 202 ? 0 : 1);
      return status == 202;
    } catch (UncheckedIOException noAnswer) {
      resent.incrementAndGet();
      return false;
    }
  }
}
