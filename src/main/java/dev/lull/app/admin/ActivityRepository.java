package dev.lull.app.admin;

import java.util.List;
import org.springframework.data.jdbc.repository.query.Query;
import org.springframework.data.repository.Repository;

/** The {@code activity} table, in which each node notes what went in and out of each rule. */
interface ActivityRepository extends Repository<ActivityRepository.Step, Void> {

  /** One rule's counts in one time step, summed over all nodes. Steps are numbered from 0. */
  record Step(
      String source,
      String rule,
      int number,
      long received,
      long released,
      long rejected,
      long closedIn,
      long closedOut) {}

  /** {@code start} is in seconds since the epoch. */
  @Query(
      """
      SELECT source, rule, floor((date_part('epoch', at) - :start) / :seconds)::int AS number,
             sum(received) AS received, sum(released) AS released, sum(rejected) AS rejected,
             sum(closed_in) AS closed_in, sum(closed_out) AS closed_out
      FROM activity WHERE at >= to_timestamp(:start) GROUP BY 1, 2, 3
      """)
  List<Step> sumInSteps(long start, long seconds);
}
