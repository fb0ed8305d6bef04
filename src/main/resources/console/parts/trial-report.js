import { h } from "../lib/dom.js";
import { counted, number, reduction, sum } from "../lib/format.js";
import { card, empty, figure } from "./blocks.js";
import { table } from "./table.js";
import { timelines } from "./timelines.js";

/** @import { KeyTrace, RuleTotals, Trial } from "../lib/types.js" */
/** @import { Layout } from "./table.js" */

/** @type {Layout<[name: string, totals: Trial["watch_totals"][string]]>} */
const WATCHES = {
  key: ([name]) => name,
  columns: [
    ["Watch", ([name]) => name],
    ["Events seen", ([, totals]) => number(totals.seen), "number"],
    ["Fired", ([, totals]) => number(totals.fired), "number"],
    ["Resolved", ([, totals]) => number(totals.resolved), "number"],
  ],
};

/** @param {Trial} changed @param {boolean} pasted whether the sample was pasted, or is the recent arrivals */
export function trialReport(changed, pasted) {
  const received = sum(changed.totals.map((totals) => totals.received));
  if (received === 0) {
    const advice =
      "This node has taken in nothing from this source since it started. Send some events, or paste some.";
    return [h("div", { class: "card" }, empty("No events to try the rules on", advice))];
  }
  const watches = Object.entries(changed.watch_totals);
  const notes = [
    ...(isTooShort(changed.totals, changed.unfinished) ? [tooShort(changed.unfinished)] : []),
    ...changed.notes,
    ...changed.totals.flatMap(({ rejections }) =>
      Object.entries(rejections).map(
        ([why, count]) => `${counted(count, "event")} rejected: ${why}`,
      ),
    ),
  ];
  return [
    h(
      "div",
      { class: "figures" },
      figure("Events in", number(received), pasted ? "as pasted" : "this node's latest arrivals"),
      outFigure("Out with present rules", changed.present_totals, changed.present_unfinished),
      outFigure("Out with these rules", changed.totals, changed.unfinished),
    ),
    ...notes.map((note) => h("p", { class: "note" }, note)),
    card("By rule", comparison(changed.present_totals, changed.totals)),
    ...(watches.length > 0 ? [card("By watch", table(WATCHES, watches))] : []),
    card(
      "By key",
      changed.keys.length > 0
        ? timelines(changed.keys.map(track))
        : empty("No rule held an event", "Check each rule's match and when."),
      changed.truncated &&
        h(
          "p",
          { class: "pager muted" },
          "Only the first keys and events are drawn. The totals count all.",
        ),
    ),
  ];
}

/** @param {KeyTrace} trace */
function track({ key, rule, watch, inputs, windows, outputs }) {
  const note = `${rule} · ${number(inputs.length)} ${watch ? "seen" : "in"}, ${number(outputs.length)} out`;
  return { title: key, note, inputs, windows, outputs };
}

/**
 * A window that the end of the sample cuts short would have folded more. Where half of the windows
 * are like that, the share of events saved says more about the sample than about the rules.
 * @param {RuleTotals[]} totals @param {number} unfinished
 */
function isTooShort(totals, unfinished) {
  const ended = sum(totals.map((rule) => (rule.rule ? rule.released + rule.reverted : 0)));
  return unfinished > 0 && 2 * unfinished >= ended;
}

/** @param {number} unfinished */
const tooShort = (unfinished) =>
  `The sample is too short to say how much these rules save: it ends with ${counted(unfinished, "window")} still open. Try one that spans several windows.`;

/** @param {string} label @param {RuleTotals[]} totals @param {number} unfinished */
function outFigure(label, totals, unfinished) {
  const released = sum(totals.map((rule) => rule.released));
  const rejected = sum(totals.map((rule) => rule.outcomes.rejected ?? 0));
  const judged = sum(totals.map((rule) => rule.received)) - rejected;
  const rest = rejected > 0 ? `, and ${number(rejected)} rejected` : "";
  const saved = isTooShort(totals, unfinished)
    ? "the sample is too short"
    : `${reduction(judged, released)} fewer`;
  return figure(label, number(released), saved + rest);
}

/** @param {RuleTotals[]} present @param {RuleTotals[]} changed */
function comparison(present, changed) {
  /** @param {RuleTotals[]} side @param {(totals: RuleTotals) => string} show @returns {(rule: string) => string} */
  const cell = (side, show) => (rule) => {
    const totals = side.find((each) => each.rule === rule);
    return totals ? show(totals) : "–";
  };
  /** @param {RuleTotals} totals */
  const inAndOut = (totals) => `${number(totals.received)} → ${number(totals.released)}`;
  /** @param {RuleTotals} totals */
  const fates = ({ outcomes, reverted }) =>
    Object.entries({ ...outcomes, "changed back": reverted })
      .filter(([, count]) => count > 0)
      .map(([outcome, count]) => `${number(count)} ${outcome}`)
      .join(", ");
  return table(
    {
      key: (rule) => rule,
      columns: [
        ["Rule", (rule) => rule || "No rule"],
        ["Present rules", cell(present, inAndOut), "number"],
        ["These rules", cell(changed, inAndOut), "number"],
        ["Outcomes", cell(changed, fates)],
      ],
    },
    [...new Set([...changed, ...present].map((totals) => totals.rule))],
  );
}
