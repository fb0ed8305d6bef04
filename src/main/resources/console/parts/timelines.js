import { h, svg } from "../lib/dom.js";
import { brief, counted, moment } from "../lib/format.js";
import { axis } from "./activity-chart.js";
import { identifier, legend } from "./blocks.js";

/** @import { KeyTrace } from "../lib/types.js" */
/** @typedef {Pick<KeyTrace, "inputs" | "windows" | "outputs"> & {title: string, note: string}} Track */
/** @typedef {(instant: string) => number} Scale from 0 to 100 */

/** Arrivals, the windows that held them and what came out, on one time axis. @param {Track[]} tracks */
export function timelines(tracks) {
  const times = tracks.flatMap(({ inputs, windows, outputs }) =>
    [...inputs, ...outputs]
      .map((mark) => mark.at)
      .concat(windows.map((window) => window.closed_at))
      .map(Date.parse),
  );
  const start = times.reduce((a, b) => Math.min(a, b));
  const length = Math.max(1000, times.reduce((a, b) => Math.max(a, b)) - start);
  /** @type {Scale} */
  const scale = (instant) => (100 * (Date.parse(instant) - start)) / length;
  const labels = [0, 0.5, 1].map((share) => moment(start + share * length));
  return [
    legend([
      ["in", "Arrived"],
      ["dropped", "Dropped"],
      ["window", "Window"],
      ["reverted", "Released nothing"],
      ["out", "Released"],
    ]),
    h(
      "div",
      { class: "timelines" },
      axis("times", labels),
      tracks.map((each) => track(each, scale)),
    ),
  ];
}

/** @param {Track} track @param {Scale} scale */
function track({ title, note, inputs, windows, outputs }, scale) {
  /** @param {string} at @param {string} what @param {string | null} [value] */
  const tip = (at, what, value) =>
    svg("title", {}, `${moment(Date.parse(at))}: ${what}${value ? `, ${brief(value, 80)}` : ""}`);

  const spans = distinct(windows, (window) => scale(window.opened_at)).map((window) =>
    svg(
      "rect",
      {
        class: window.reverted || window.cancelled ? "reverted" : "window",
        x: `${scale(window.opened_at)}%`,
        width: `${Math.max(0, scale(window.closed_at) - scale(window.opened_at))}%`,
        y: 6,
        height: 22,
        rx: 4,
      },
      tip(window.opened_at, `a window of ${counted(window.count, "event")}`),
    ),
  );
  const ticks = distinct(inputs, (input) => scale(input.at)).map(({ at, outcome, value }) => {
    const x = `${scale(at)}%`;
    const kind = outcome === "held" ? "in" : "dropped";
    return svg("line", { class: kind, x1: x, x2: x, y1: 11, y2: 23 }, tip(at, outcome, value));
  });
  const dots = distinct(outputs, (output) => scale(output.at)).map(({ at, value }) =>
    svg("circle", { cx: `${scale(at)}%`, cy: 17, r: 5 }, tip(at, "released", value)),
  );
  return [
    h("div", {}, identifier(title), h("small", {}, note)),
    svg("svg", { role: "img", "aria-label": note }, spans, ticks, dots),
  ];
}

/**
 * Keeps about one mark for each pixel, since a key may have thousands.
 * @template T
 * @param {T[]} marks @param {(mark: T) => number} place
 */
function distinct(marks, place) {
  return [...new Map(marks.map((mark) => [Math.round(place(mark) * 8), mark])).values()];
}
