package dev.lull.rules.coalesce;

import dev.lull.rules.time.Micros;
import dev.lull.rules.time.RecentTimes;
import dev.lull.support.config.Key;
import dev.lull.support.config.Keys;
import dev.lull.support.config.Kind;
import dev.lull.support.config.Section;
import dev.lull.support.config.Setting;
import dev.lull.support.text.Times;
import java.time.Duration;
import java.time.Instant;

/** A rule's {@code limit}: a key has at most {@code count} releases in any span of {@code per}. */
public record RateLimit(int count, Duration per) {

  private static final Key<Integer> COUNT =
      Key.of("count", Kind.integer(1, 1000), "The most releases of a key.").required();
  private static final Key<Duration> PER =
      Key.of("per", Kind.POSITIVE_DURATION, "The span of time that they are counted in.")
          .required();

  static final Kind<RateLimit> KIND = Kind.group(Keys.of(COUNT, PER)).readBy(RateLimit::read);

  /** The first time from now on at which a key with these releases may release. */
  Instant nextAllowed(RecentTimes releases, Instant now) {
    // There are more than count if an edit has lowered it.
    long[] times = releases.toMicros();
    return times.length < count
        ? now
        : Times.later(now, Micros.toInstant(times[times.length - count]).plus(per));
  }

  /** The releases that still count once there is another now. */
  RecentTimes withRelease(RecentTimes releases, Instant now) {
    return releases.after(now.minus(per)).plus(now, count);
  }

  @Override
  public String toString() {
    return count + " per " + Times.format(per);
  }

  private static RateLimit read(Setting setting) {
    if (!setting.isMap()) {
      throw setting.error("takes a count and a span of time, as in {count: 3, per: 1h}");
    }
    Section section = setting.section();
    RateLimit limit = new RateLimit(section.require(COUNT), section.require(PER));
    section.rejectUnknownKeys();
    return limit;
  }
}
