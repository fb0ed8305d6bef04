import { median } from "./lib/statistics.js";
import { formatNumber, markdownTable } from "./lib/table.js";
import { LULL } from "./systems.js";

const STATEMENT_WIDTH = 120;

/** The results at one distance, as a section of Markdown. */
export function report(systems, results, { ms, addedMs }) {
  const measured = results.filter(({ runsBySystem }) => runsBySystem.size > 0);
  const compared = measured.filter(({ workload }) => !workload.lullOnly);
  const alone = measured.filter(({ workload }) => workload.lullOnly);
  const place = ms === 0 ? "near" : "far";
  return [
    ms === 0 ? "### The store on loopback" : `### The store ${ms} ms away`,
    ms > 0 && `The proxy added ${formatNumber(addedMs, 2)} ms to a round trip.`,
    compared.length > 0 && comparisonTable(systems, compared, place),
    alone.length > 0 && aloneTable(alone, measured, place),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function comparisonTable(systems, results, place) {
  return markdownTable(
    ["Workload", ...systems.map((system) => system.title), "Lull to the best peer", "Goal"],
    results.map(({ workload, runsBySystem }) => [
      `${workload.title} (${workload.unit})`,
      ...systems.map((system) => describeMedian(workload, runsBySystem.get(system))),
      ...judge(workload, runsBySystem, workload.goals?.[place]),
    ]),
  );
}

function aloneTable(results, all, place) {
  const rateOf = ({ runsBySystem }) => medianOf(runsBySystem.get(LULL), "rate");
  return markdownTable(
    ["Lull alone", "Events a second", "Of plain debounce", "Goal"],
    results.map((result) => {
      const { title, baseline, goals } = result.workload;
      const plain = all.find(({ workload }) => workload.name === baseline);
      const goal = goals?.[place];
      return [
        title,
        formatNumber(rateOf(result)),
        plain ? `${formatNumber((100 * rateOf(result)) / rateOf(plain))}%` : "",
        goal ? `${goal} a second, ${verdict(rateOf(result) >= goal)}` : "",
      ];
    }),
  );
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

function describeMedian(workload, runs) {
  const medians = Object.keys(runs[0]).map((figure) => [figure, medianOf(runs, figure)]);
  return workload.describe(Object.fromEntries(medians));
}

/** Gives the ratio and goal cells. The ratio needs Lull and at least one peer. */
function judge({ figure, isLowerBetter }, runsBySystem, goal) {
  const peers = [...runsBySystem.keys()].filter((system) => system !== LULL);
  if (!runsBySystem.has(LULL) || peers.length === 0) {
    return ["", goal ? `${goal}x` : ""];
  }
  const scoreOf = (system) => medianOf(runsBySystem.get(system), figure);
  const best = isLowerBetter ? Math.min : Math.max;
  const ratio = scoreOf(LULL) / best(...peers.map(scoreOf));
  const isMet = isLowerBetter ? ratio <= goal : ratio >= goal;
  return [`${formatNumber(ratio, 2)}x`, goal ? `${goal}x, ${verdict(isMet)}` : ""];
}

function verdict(isMet) {
  return isMet ? "met" : "missed";
}

function medianOf(runs, figure) {
  return median(runs.map((run) => run[figure]));
}
