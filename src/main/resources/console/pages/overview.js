import { call } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { counted, duration, number, reduction, sum } from "../lib/format.js";
import { href } from "../lib/route.js";
import { mayOpen } from "../lib/session.js";
import { onStatus, REFRESH_MS, status } from "../lib/status.js";
import { repeat } from "../lib/timers.js";
import { activityChart } from "../parts/activity-chart.js";
import { empty, failure, figure, heading, legend, link, tabs } from "../parts/blocks.js";
import { concerns } from "../parts/concerns.js";
import { findBox } from "../parts/forms.js";
import { deadLettersLink, sinkLink, sinkTarget, stateBadge } from "../parts/sink-badges.js";

/** @import { Activity, Page, Rule, Series, Sink, Source } from "../lib/types.js" */

const RANGES = [2, 10, 60];
const STEPS = 60;

/** @type {Page} */
export function overviewPage(query, signal) {
  const minutes = RANGES.find((range) => range === Number(query.get("minutes"))) ?? 10;
  const figures = h("div", { class: "figures" });
  const rules = h("div", { class: "rules" });
  const sinks = h("div", { class: "card" });
  const concernList = h("div", { class: "concerns" });

  repeat(REFRESH_MS, signal, async () => {
    try {
      /** @type {Activity} */
      const activity = await call("GET", "/activity", { query: { minutes }, signal });
      update(figures, headlines(activity, minutes));
      update(
        rules,
        status.sources.flatMap((source) => ruleCards(source, activity)),
      );
    } catch (error) {
      // Charts that are already there stay, under the banner that says they are stale.
      if (!figures.hasChildNodes()) update(rules, failure(error));
    }
  });
  onStatus(signal, () => update(concernList, concerns()));
  onStatus(signal, () =>
    update(
      sinks,
      status.sinks.length > 0
        ? h("ul", { class: "health" }, status.sinks.map(sinkHealth))
        : empty("No sinks", "Released events are stored, but go nowhere."),
    ),
  );

  const ranges = tabs(
    "Period",
    RANGES.map((range) => [`${range} min`, href("", { minutes: range }), range === minutes]),
  );
  const key = legend([
    ["in", `Events in, per ${(minutes * 60) / STEPS}s`],
    ["out", "Events out"],
    ["rejected", "Rejected"],
  ]);
  return [
    heading("Overview", null, mayOpen("find") && findBox(""), ranges),
    concernList,
    figures,
    h(
      "div",
      { class: "overview" },
      h("section", {}, h("div", { class: "heading" }, h("h2", {}, "Rules"), key), rules),
      h("section", {}, h("div", { class: "heading" }, h("h2", {}, "Sinks")), sinks),
    ),
  ];
}

/** @param {Activity} activity @param {number} minutes */
function headlines({ series }, minutes) {
  const received = sum(series.flatMap((line) => line.received));
  const released = sum(series.flatMap((line) => line.released));
  const dead = sum(status.sinks.map((sink) => sink.dead_letters));
  const backlog = sum(status.sinks.map((sink) => sink.backlog));
  return [
    figure("Events in", number(received), `in the last ${minutes} minutes`),
    figure("Events out", number(released), `in the last ${minutes} minutes`),
    figure("Reduction", saving(series), "not counting what waits or was rejected"),
    figure("Open windows", number(status.open_windows), "holding events now"),
    figure("Backlog", number(backlog), `and ${counted(dead, "dead letter")}`),
  ];
}

/** Events that still wait may yet come out, so only closed windows count. @param {Series[]} series */
function saving(series) {
  return reduction(
    sum(series.map((line) => line.closed_in)),
    sum(series.map((line) => line.closed_out)),
  );
}

/** @param {Source} source @param {Activity} activity */
function ruleCards(source, activity) {
  /** @param {Rule} rule */
  const seriesOf = (rule) =>
    activity.series.find((line) => line.source === source.name && line.rule === rule.name);
  const unheld = { name: "", description: "not held", open_windows: 0 };
  const rules =
    seriesOf(unheld) || source.rules.length === 0 ? [...source.rules, unheld] : source.rules;
  return rules.map((rule) => ruleCard(source, rule, seriesOf(rule), activity));
}

/** @param {Source} source @param {Rule} rule @param {Series | undefined} series @param {Activity} activity */
function ruleCard(source, rule, series, activity) {
  const received = sum(series?.received ?? []);
  const released = sum(series?.released ?? []);
  const rejected = sum(series?.rejected ?? []);
  const own = { source: source.name, rule: rule.name };
  return h(
    "article",
    { class: "card rule", "data-key": `${source.name}/${rule.name}` },
    h(
      "div",
      { class: "between" },
      h(
        "div",
        {},
        h("h3", {}, rule.name || "No rule"),
        h("small", {}, [source.name, rule.description].filter(Boolean).join(" · ")),
      ),
      series &&
        series.closed_in > 0 &&
        h("div", { class: "saving" }, h("strong", {}, saving([series])), h("small", {}, "fewer")),
    ),
    series
      ? activityChart(series, activity)
      : empty(
          "No events in this period",
          source.path && ["Send some to ", h("code", {}, source.path)],
        ),
    h(
      "div",
      { class: "between" },
      h(
        "span",
        {},
        h("b", {}, number(received)),
        " in → ",
        h("b", {}, number(released)),
        " out",
        rejected > 0 && [
          ", ",
          link("rejected", { source: source.name }, `${number(rejected)} rejected`, "alarm"),
        ],
      ),
      rule.name && link("windows", own, counted(rule.open_windows, "open window")),
    ),
  );
}

/** @param {Sink} sink */
function sinkHealth(sink) {
  const waiting = `${number(sink.backlog)} waiting, oldest ${duration(sink.oldest_seconds)}`;
  const idle = sink.queues ? "nothing waiting" : "streams to its clients";
  return h(
    "li",
    { "data-key": sink.name },
    h("div", { class: "between" }, sinkLink(sink.name), stateBadge(sink)),
    h("small", {}, `${sink.type ?? sinkTarget(sink)} · ${sink.backlog > 0 ? waiting : idle}`),
    deadLettersLink(sink),
  );
}
