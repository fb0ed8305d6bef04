package dev.lull.rules.coalesce;

import dev.lull.rules.time.RecentTimes;
import dev.lull.support.json.Json;
import dev.lull.support.text.Times;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The past times that a key's later windows depend on. They change only as a window closes.
 *
 * @param releases the key's latest releases, under a rule with {@code limit}
 * @param endedAt when the key's entity was last deleted, under a rule that merges in event time
 */
public record KeyHistory(RecentTimes releases, @Nullable Instant endedAt) {

  static final int BYTES_PER_RELEASE = 17;

  public static final KeyHistory NONE = new KeyHistory(RecentTimes.NONE, null);

  /** Reads what {@link #stored} gave. */
  public static KeyHistory restore(@Nullable String stored) {
    if (stored == null) {
      return NONE;
    }
    Json json = Json.trusted(stored);
    return new KeyHistory(
        RecentTimes.ofMicros(json.at("releases").elements().mapToLong(Json::asLong).toArray()),
        json.at("ended_at").isNull() ? null : Instant.parse(json.at("ended_at").asText()));
  }

  /** The stored form, which is null for {@link #NONE}. */
  public @Nullable String stored() {
    return equals(NONE)
        ? null
        : Json.object(
                "releases",
                Arrays.stream(releases.toMicros()).boxed().toList(),
                "ended_at",
                endedAt)
            .toString();
  }

  /** About how many bytes the stored form has. */
  public int bytes() {
    return BYTES_PER_RELEASE * releases.size();
  }

  KeyHistory released(@Nullable RateLimit limit, Instant now) {
    return new KeyHistory(
        limit == null ? RecentTimes.NONE : limit.withRelease(releases, now), endedAt);
  }

  KeyHistory ended(Policy policy, Instant at) {
    boolean needed = policy.inEventTime() && policy.aggregation() == Policy.Aggregation.MERGE;
    return needed
        ? new KeyHistory(releases, endedAt == null ? at : Times.later(endedAt, at))
        : this;
  }
}
