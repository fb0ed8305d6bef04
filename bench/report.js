import { median } from "./lib/statistics.js";
import { formatNumber, markdownTable } from "./lib/table.js";

const STATEMENT_WIDTH = 120;

/** The results in one setting, as a section of Markdown. */
export function report(systems, results, setting, addedMs) {
  const rows = results.map((result) => [
    `${result.workload.title} (${result.workload.unit})`,
    ...systems.map((system) => cell(system, result, results)),
  ]);
  return [
    `### ${setting.title}`,
    addedMs > 0 && `The proxy added ${formatNumber(addedMs, 2)} ms to a round trip.`,
    markdownTable(["Workload", ...systems.map(({ title }) => title)], rows),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeRuns(workload, runs) {
  return `${runs.map((run) => workload.describe(run)).join("; ")} ${workload.unit}`;
}

export function statementsTable(statements) {
  return markdownTable(
    ["Total ms", "Calls", "Rows", "Statement"],
    statements.map(({ totalMs, calls, rows, query }) => [
      ...[totalMs, calls, rows].map((figure) => formatNumber(figure)),
      query.replace(/\s+/g, " ").slice(0, STATEMENT_WIDTH),
    ]),
  );
}

function cell(system, result, results) {
  const runs = result.runsBySystem.get(system);
  if (!runs) {
    return "";
  }
  const medians = Object.keys(runs[0]).map((figure) => [figure, medianOf(runs, figure)]);
  const text = result.workload.describe(Object.fromEntries(medians));
  const comparison = system.isLull && compare(system, result, results);
  return comparison ? `${text}, ${comparison}` : text;
}

/** Holds a Lull against the best peer, or where it runs alone, against its baseline workload. */
function compare(lull, { workload, runsBySystem }, results) {
  const scoreOf = (runs) => medianOf(runs, workload.figure);
  const score = scoreOf(runsBySystem.get(lull));
  const peers = [...runsBySystem].filter(([system]) => !system.isLull);
  if (peers.length > 0) {
    const best = workload.isLowerBetter ? Math.min : Math.max;
    return `${formatNumber(score / best(...peers.map(([, runs]) => scoreOf(runs))), 2)}x`;
  }
  const baseline = results.find((result) => result.workload.name === workload.baseline);
  return baseline && `${formatNumber((100 * score) / scoreOf(baseline.runsBySystem.get(lull)))}%`;
}

function medianOf(runs, figure) {
  return median(runs.map((run) => run[figure]));
}
