import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { brief, moment } from "../lib/format.js";
import { href } from "../lib/route.js";
import { mayOpen } from "../lib/session.js";
import { dialog } from "./actions.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Query } from "../lib/types.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

const BRIEF_LENGTH = 140;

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

/** A link to a page, or only its text for a role that may not open the page.
 * @param {string} page @param {Query} query @param {Child} text @param {string} [style] */
export function link(page, query, text, style) {
  return mayOpen(page)
    ? h("a", { class: style, href: href(page, query) }, text)
    : h("span", { class: style }, text);
}

/** A small button that shows more in a dialog.
 * @param {string} label @param {string} title @param {() => Child} content */
export function more(label, title, content) {
  const onclick = () => dialog(title, content());
  return h("button", { type: "button", class: "more", onclick }, label);
}

/** @param {string} text */
export const verbatim = (text) => h("pre", { class: "payload", tabindex: 0 }, text);

/** The start of a text of any length, with a button for the rest. @param {string} text */
export function longText(text) {
  const isCut = text.length > BRIEF_LENGTH;
  return [brief(text, BRIEF_LENGTH), isCut && more("Show all", "In full", () => verbatim(text))];
}

/** An error, which may be a whole page of somebody's HTML. @param {string | null} text */
export function reason(text) {
  return text && h("div", { class: "alarm reason" }, longText(text));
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
