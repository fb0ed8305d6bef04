import { h, svg } from "../lib/dom.js";
import { clock, compact, number, sum } from "../lib/format.js";

/** @import { Activity, Series } from "../lib/types.js" */

const HEIGHT = 100;

/**
 * Events in against events out. The drawing stretches to any width, so its labels are HTML.
 * @param {Series} series @param {Activity} activity
 */
export function activityChart({ received, released, rejected }, activity) {
  // The last step is still filling, and would always look like a drop.
  const last = received.length - 2;
  const top = roundUp(Math.max(...received, ...released));
  /** @param {number} step */
  const at = (step) => clock(Date.parse(activity.from) + step * activity.step_seconds * 1000);

  /** @param {number[]} values @param {string} kind */
  function curve(values, kind) {
    const points = values
      .slice(0, last + 1)
      .map((value, step) => `${step},${(HEIGHT * (1 - value / top)).toFixed(1)}`)
      .join(" ");
    return [
      svg("polygon", { class: kind, points: `0,${HEIGHT} ${points} ${last},${HEIGHT}` }),
      svg("polyline", { class: kind, points }),
    ];
  }

  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${last} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `${number(sum(received))} events in, ${number(sum(released))} out, ${number(sum(rejected))} rejected`,
    },
    [0, HEIGHT / 2, HEIGHT].map((y) => svg("line", { x1: 0, x2: last, y1: y, y2: y })),
    curve(received, "in"),
    curve(released, "out"),
    sum(rejected) > 0 && curve(rejected, "rejected"),
    received
      .slice(0, last + 1)
      .map((count, step) =>
        svg(
          "rect",
          { x: step - 0.5, width: 1, height: HEIGHT },
          svg(
            "title",
            {},
            `${at(step)}: ${number(count)} in, ${number(released[step] ?? 0)} out, ${number(rejected[step] ?? 0)} rejected`,
          ),
        ),
      ),
  );
  return h(
    "div",
    { class: "activity" },
    axis("counts", [top, top / 2, 0].map(compact)),
    drawing,
    axis("times", [0, last / 2, last].map(at)),
  );
}

/** @param {string} kind @param {string[]} labels */
export function axis(kind, labels) {
  const marks = labels.map((label) => h("span", {}, label));
  return h("div", { class: `axis ${kind}`, "aria-hidden": "true" }, marks);
}

/** Rounds a peak up to a round number whose half is a whole number too. @param {number} peak */
function roundUp(peak) {
  const unit = Math.max(2, 10 ** Math.floor(Math.log10(peak / 2)));
  return Math.max(1, Math.ceil(peak / unit)) * unit;
}
