import { h } from "../lib/dom.js";
import { counted, sum } from "../lib/format.js";
import { serverNow, status } from "../lib/status.js";
import { link, time } from "./blocks.js";

/** How long a refused request stays a concern. */
const REFUSAL_MS = 10 * 60_000;

/** What needs an operator, each with a link to the page that says more. */
export function concerns() {
  const { sources, sinks, database_change } = status;
  const failingSources = sources.filter((source) => source.fetch?.state === "failing");
  const refusing = sources.filter(
    ({ last_refused_at: at }) => at && serverNow() - Date.parse(at) < REFUSAL_MS,
  );
  /** @param {string} state */
  const sinksThatAre = (state) => sinks.filter((sink) => sink.state === state).length;
  const withDead = sinks.filter((sink) => sink.dead_letters > 0);
  const fired = sum(sources.flatMap((source) => source.watches.map((watch) => watch.fired)));
  /** @type {[count: number, noun: string, state: string, page: string, style: string][]} */
  const counts = [
    [failingSources.length, "source", "failing", "sources", "failure"],
    [refusing.length, "source", "refused requests in the last 10 minutes", "sources", "failure"],
    [sinksThatAre("failing"), "sink", "failing", "sinks", "failure"],
    [withDead.length, "sink", "with dead letters", "sinks", "failure"],
    [status.quarantined_windows, "window", "quarantined", "quarantined", "failure"],
    [status.stuck_windows.length, "window", "stuck", "windows", "failure"],
    [status.abandoned_slots.length, "replication slot", "abandoned", "sources", "failure"],
    [status.differences.length, "difference", "between nodes", "nodes", "failure"],
    [fired, "watched key", "fired", "watches", "note"],
    [sinksThatAre("paused"), "sink", "paused", "sinks", "note"],
  ];
  return [
    database_change &&
      h(
        "p",
        { class: "failure" },
        time(database_change.noticed_at),
        ": ",
        database_change.message ?? `The database had a ${database_change.kind}.`,
      ),
    ...counts
      .filter(([count]) => count > 0)
      .map(([count, noun, state, page, style]) =>
        link(page, {}, `${counted(count, noun)} ${state}`, style),
      ),
    ...status.unmatched.map(({ kind, name, source, reason }) => {
      const text = `The ${kind} ${name}${source ? ` of ${source}` : ""} has matched nothing yet. ${reason ?? ""}`;
      return source
        ? link("playground", { source }, text, "note")
        : link("sink", { name }, text, "note");
    }),
  ];
}
