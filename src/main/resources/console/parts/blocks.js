import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, moment } from "../lib/format.js";

/** @import { Child } from "../lib/dom.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @param {string} title @param {Child} [lead] @param {...Child} tools */
export function heading(title, lead, ...tools) {
  return h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), lead && h("p", { class: "muted" }, lead)),
    ...tools,
  );
}

/** @param {string} title @param {...Child} content */
export function card(title, ...content) {
  return h("section", { class: "card", "aria-label": title }, h("h2", {}, title), ...content);
}

/** @param {string} title @param {...Child} advice */
export function empty(title, ...advice) {
  return h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, ...advice));
}

/** What a card says when it has no rows. @param {...Child} text */
export function nothing(...text) {
  return h("p", { class: "nothing" }, ...text);
}

/** @param {unknown} error */
export function failure(error) {
  return h("p", { class: "failure", role: "alert" }, messageOf(error));
}

/** @param {Child} text @param {Tone} tone */
export function badge(text, tone) {
  return h("span", { class: `badge ${tone}` }, text);
}

/** @param {string} label @param {Child} value @param {Child} note */
export function figure(label, value, note) {
  return h(
    "div",
    { class: "card figure" },
    h("span", { class: "muted" }, label),
    h("strong", {}, value),
    h("small", {}, note),
  );
}

/** @param {Child} main @param {Child} detail */
export function twoLines(main, detail) {
  return [h("div", {}, main), h("small", {}, detail)];
}

/** Shows an id, shortened because it may be 16 KB long. @param {string | null} text */
export function identifier(text) {
  return text ? h("code", {}, brief(text, 120)) : h("span", { class: "muted" }, "none");
}

/** An error, which may be a whole page of somebody's HTML. @param {string | null} text */
export function reason(text) {
  return text && h("div", { class: "alarm reason", title: brief(text, 2000) }, brief(text, 300));
}

/** @param {string} instant */
export function time(instant) {
  return h("time", { datetime: instant, title: instant }, moment(Date.parse(instant)));
}

/** @param {[name: string, value: Child][]} entries */
export function facts(entries) {
  return h(
    "dl",
    { class: "facts" },
    entries.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** @param {string} label @param {[text: string, href: string, current: boolean][]} links */
export function tabs(label, links) {
  return h(
    "nav",
    { class: "tabs", "aria-label": label },
    links.map(([text, href, current]) => h("a", { href, "aria-current": current && "page" }, text)),
  );
}

/** @param {[kind: string, meaning: string][]} entries */
export function legend(entries) {
  return h(
    "p",
    { class: "legend" },
    entries.map(([kind, meaning]) => h("span", {}, h("i", { class: kind }), meaning)),
  );
}
