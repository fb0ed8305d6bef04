package dev.lull.stream;

import dev.lull.stream.config.CannotRun;
import dev.lull.stream.config.StreamConfig;
import dev.lull.stream.metrics.StreamMeters;
import dev.lull.stream.topics.Layout;
import dev.lull.stream.topics.OpenTransactions;
import dev.lull.stream.topics.StreamOffsets;
import dev.lull.stream.topics.StreamTopics;
import dev.lull.support.concurrent.Threads;
import dev.lull.support.kafka.KafkaFailure;
import dev.lull.support.kafka.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Keeps Kafka Streams running. After a failure it looks at the topics again and starts anew, which
 * is also how a stream follows new partitions and changed limits.
 */
final class Supervisor implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);
  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

  private final StreamConfig config;
  private final StreamMeters meters;
  private final Thread thread = Threads.named("stream").newThread(this::supervise);
  private volatile boolean stopped;
  private volatile @Nullable String problem = "the stream is starting";
  private volatile boolean processing;

  Supervisor(StreamConfig config, StreamMeters meters) {
    this.config = config;
    this.meters = meters;
  }

  void start() {
    thread.start();
  }

  /** Why the stream cannot run, or null. Restoring state and a brief rebalance are not problems. */
  @Nullable String problem() {
    return problem;
  }

  /** Whether the instance has its partitions and has restored their state. */
  boolean isProcessing() {
    return processing;
  }

  /** Commits what is under way, and hands its partitions to the other instances. */
  @Override
  public void close() {
    stopped = true;
    thread.interrupt();
    try {
      thread.join(STOP_TIMEOUT.plusSeconds(5).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void supervise() {
    try {
      while (!stopped) {
        try (Topics topics = new Topics(config.connection())) {
          run(topics);
        } catch (InterruptException e) {
          return;
        } catch (RuntimeException e) {
          report(e);
        }
        Thread.sleep(AFTER_FAILURE.toMillis());
      }
    } catch (InterruptedException e) {
      // Only close() interrupts this thread.
    }
  }

  /** Runs Kafka Streams, and returns when it has failed. */
  private void run(Topics topics) throws InterruptedException {
    StreamTopics own = new StreamTopics(config, topics);
    Layout layout = own.prepare();
    StreamOffsets offsets = new StreamOffsets(config, topics);
    offsets.checkKept(layout);
    offsets.pinLatest();
    offsets.checkAndPurge();
    BlockingQueue<Throwable> failures = new LinkedBlockingQueue<>();
    StreamsConfig settings = new StreamsConfig(StreamTopology.properties(config, layout));
    OpenTransactions transactions =
        new OpenTransactions(
            topics,
            Layout.stateTopics(config.settings().applicationId()),
            StreamTopology.transactionTimeout(settings));
    StallCheck stalls = new StallCheck(Instant.now());
    KafkaStreams streams = new KafkaStreams(StreamTopology.build(config, layout, meters), settings);
    try {
      streams.setUncaughtExceptionHandler(
          failure -> {
            failures.add(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
          });
      streams.setStateListener((now, before) -> changedTo(now, failures));
      streams.setGlobalStateRestoreListener(stalls);
      streams.start();
      Throwable failure;
      while ((failure = failures.poll(CHECK_EVERY.toMillis(), TimeUnit.MILLISECONDS)) == null) {
        try {
          // Streams reports nothing while brokers are away, so this call also detects that.
          offsets.checkAndPurge();
          transactions.check(Instant.now());
          if (stalls.hasAdvanced(processing, Instant.now())) {
            recovered();
          }
        } catch (InterruptException e) {
          throw e;
        } catch (KafkaException | CannotRun e) {
          report(e);
        }
      }
      if (own.haveGrown()) {
        log.info("A source's topic has new partitions, so the stream starts again");
      } else {
        report(failure);
      }
    } finally {
      stop(streams);
    }
  }

  private void changedTo(KafkaStreams.State state, BlockingQueue<Throwable> failures) {
    processing = state == KafkaStreams.State.RUNNING;
    if (processing) {
      recovered();
    } else if (state == KafkaStreams.State.ERROR) {
      failures.add(new CannotRun("Kafka Streams has stopped"));
    }
  }

  private static void stop(KafkaStreams streams) {
    boolean interrupted = Thread.interrupted();
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(STOP_TIMEOUT));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void recovered() {
    if (problem != null) {
      log.info("The stream runs");
      problem = null;
    }
  }

  private synchronized void report(Throwable failure) {
    Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
    String now =
        root instanceof CannotRun
            ? String.valueOf(root.getMessage())
            : KafkaFailure.of(failure, config.connection()).toString();
    if (!now.equals(problem)) {
      boolean foreseen = root instanceof CannotRun || root instanceof KafkaException;
      log.atWarn().setCause(foreseen ? null : root).log("The stream is waiting: {}", now);
    }
    problem = now;
  }
}
