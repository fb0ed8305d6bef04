package dev.lull.support.concurrent;

import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Runs loops on the test's own thread, one step at a time, by a clock that the test moves. */
public class SteppedScheduler implements Scheduler {

  private final InstantSource clock;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final List<Alarm> alarms = new ArrayList<>();

  private record Alarm(Instant at, FutureTask<Void> task) {}

  public SteppedScheduler(InstantSource clock) {
    this.clock = clock;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public long nanoTime() {
    return Duration.between(Instant.EPOCH, clock.instant()).toNanos();
  }

  @Override
  public Future<?> alarm(Duration delay, Runnable task) {
    Alarm alarm = new Alarm(clock.instant().plus(delay), new FutureTask<>(task, null));
    alarms.add(alarm);
    return alarm.task;
  }

  /** Rings the alarms that are due and runs one step. Returns false if there was no step to run. */
  public boolean runOne() {
    alarms.removeIf(alarm -> alarm.task.isDone());
    List.copyOf(alarms).stream()
        .filter(alarm -> !alarm.at.isAfter(clock.instant()))
        .forEach(alarm -> alarm.task.run());
    Runnable task = tasks.poll();
    if (task != null) {
      task.run();
    }
    return task != null;
  }

  public Instant nextAlarm() {
    return alarms.stream()
        .filter(alarm -> !alarm.task.isDone())
        .map(Alarm::at)
        .reduce(Instant.MAX, Times::earlier);
  }
}
