package dev.lull.app.admin;

import static java.util.stream.Collectors.groupingBy;

import dev.lull.app.admin.ActivityRepository.Step;
import dev.lull.support.config.Role;
import dev.lull.support.database.Database;
import dev.lull.support.text.InvalidInputException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Overview")
@RestController
class ActivityApi {

  private static final int STEPS = 60;

  private final Database database;
  private final ActivityRepository activity;

  record Activity(Instant from, long stepSeconds, List<Series> series) {}

  /**
   * The rule is empty for events that no rule held. {@code received} includes rejected events and
   * duplicates.
   *
   * @param closedIn the events, over the whole period, of windows that closed and that no window
   *     held
   * @param closedOut the events that were released for those. Their ratio ignores what still waits
   */
  record Series(
      String source,
      String rule,
      List<Long> received,
      List<Long> released,
      List<Long> rejected,
      long closedIn,
      long closedOut) {}

  ActivityApi(Database database, ActivityRepository activity) {
    this.database = database;
    this.activity = activity;
  }

  @Operation(summary = "Events in and out of each rule, over all nodes, in 60 steps")
  @Requires(Role.MONITOR)
  @GetMapping("/api/activity")
  Activity activity(@RequestParam(defaultValue = "10") int minutes) {
    if (minutes < 2 || minutes > 60) {
      throw new InvalidInputException("minutes must be from 2 to 60");
    }
    long seconds = minutes * 60L / STEPS;
    return database.transaction(
        sql -> {
          long start = (sql.now().getEpochSecond() / seconds - (STEPS - 1)) * seconds;
          List<Series> series =
              activity.sumInSteps(start, seconds).stream()
                  .collect(groupingBy(step -> List.of(step.source(), step.rule())))
                  .values()
                  .stream()
                  .map(ActivityApi::series)
                  .toList();
          return new Activity(Instant.ofEpochSecond(start), seconds, series);
        });
  }

  private static Series series(List<Step> ofRule) {
    return new Series(
        ofRule.get(0).source(),
        ofRule.get(0).rule(),
        line(ofRule, Step::received),
        line(ofRule, Step::released),
        line(ofRule, Step::rejected),
        ofRule.stream().mapToLong(Step::closedIn).sum(),
        ofRule.stream().mapToLong(Step::closedOut).sum());
  }

  private static List<Long> line(List<Step> steps, ToLongFunction<Step> count) {
    List<Long> line = new ArrayList<>(Collections.nCopies(STEPS, 0L));
    steps.stream()
        .filter(step -> step.number() < STEPS)
        .forEach(step -> line.set(step.number(), count.applyAsLong(step)));
    return line;
  }
}
