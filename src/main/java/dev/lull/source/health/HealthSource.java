package dev.lull.source.health;

import dev.lull.rules.event.Event;
import dev.lull.rules.event.Incoming;
import dev.lull.source.fetch.Fetcher;
import dev.lull.source.fetch.Next;
import dev.lull.source.fetch.Progress;
import dev.lull.support.concurrent.Throttle;
import dev.lull.support.text.EventTypes;
import java.time.Duration;
import java.util.List;

/**
 * A {@code health} source. Its one lease holder compares the database with what has been reported,
 * and commits the events together with the new report, so each trouble is reported once.
 */
public final class HealthSource implements Fetcher {

  public static final String TYPE = "health";

  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /** Without news the report is stored this often, which bounds what a restart reads again. */
  private static final Duration STORE_EVERY = Duration.ofMinutes(10);

  @Override
  public EventTypes eventTypes() {
    return EventTypes.of(
        HealthReport.SOURCE_FAILING,
        HealthReport.SOURCE_RECOVERED,
        HealthReport.SINK_DOWN,
        HealthReport.SINK_RECOVERED,
        HealthReport.DEAD_LETTERS,
        HealthReport.QUARANTINED);
  }

  @Override
  public Session open(Progress progress) {
    HealthReport report = new HealthReport(progress.cursor());
    Throttle storing = new Throttle(STORE_EVERY);
    return () -> {
      Thread.sleep(INTERVAL.toMillis());
      Troubles found =
          progress
              .ownRecords()
              .database()
              .snapshot(sql -> Troubles.read(sql, report.checkedUntil()));
      List<Event> news = report.update(found);
      news.forEach(event -> progress.emit(new Incoming(event, null)));
      if (!news.isEmpty() || storing.allows()) {
        progress.moveCursor(report.toJson());
      }
      return Next.LISTEN;
    };
  }
}
