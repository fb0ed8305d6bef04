import { h } from "../lib/dom.js";
import { brief } from "../lib/format.js";
import { go, href } from "../lib/route.js";
import { status } from "../lib/status.js";

/** @import { Attributes, Child } from "../lib/dom.js" */
/** @typedef {{name: string, label: string, hint?: string, isTime?: boolean, choices?: string[]}} Filter */

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", {}, h("span", {}, label), control);
}

/** @param {Attributes} attributes */
export function input(attributes) {
  return h("input", {
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });
}

/**
 * @param {Attributes} attributes @param {() => unknown} submit @param {...Child} children
 */
export function form(attributes, submit, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { ...attributes, onsubmit }, ...children);
}

/** @param {string} name @param {string[]} choices @param {string} chosen */
export function select(name, choices, chosen) {
  const options = [...new Set([...choices, chosen])].map((value) =>
    h("option", { value, selected: value === chosen }, value || "All"),
  );
  return h("select", { name }, options);
}

/** A datetime-local value as an instant; the gateway would take it for UTC. @param {string} local */
export function instant(local) {
  return Number.isNaN(Date.parse(local)) ? local : new Date(local).toISOString();
}

/** An instant as a datetime-local field shows it. @param {string} text */
export function localTime(text) {
  const time = new Date(text);
  if (Number.isNaN(time.getTime())) return "";
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

/** @returns {Filter[]} the filters that every list of events has */
export function eventFilters() {
  return [
    { name: "source", label: "Source", choices: status.sources.map((source) => source.name) },
    { name: "event_type", label: "Event type", hint: "doc.*" },
    { name: "entity_id", label: "Entity id" },
  ];
}

/**
 * Filters live in the address, so that a search can be linked to and gone back to. Times are
 * instants there, so that a link means the same in every time zone.
 * @param {string} path @param {URLSearchParams} current @param {Filter[]} filters
 */
export function filterBar(path, current, filters) {
  /** @type {Record<string, string>} */
  const query = {};
  const controls = filters.map(({ name, label, hint, isTime, choices }) => {
    const value = current.get(name)?.trim() ?? "";
    if (value) query[name] = isTime ? instant(value) : value;
    if (choices) return { label, control: select(name, ["", ...choices], value) };
    const kind = isTime ? { type: "datetime-local", step: 1, value: localTime(value) } : { value };
    return { label, isTime, control: input({ name, placeholder: hint, ...kind }) };
  });
  const filtered = Object.keys(query).length > 0;
  /** The fields that have a value, as they stand on the screen. */
  const entered = () =>
    controls
      .map(({ label, control, isTime }) => {
        const value = control.value.trim();
        return { label, name: control.name, value: isTime ? instant(value) : value };
      })
      .filter(({ value }) => value);
  const enteredQuery = () => Object.fromEntries(entered().map(({ name, value }) => [name, value]));
  const element = form(
    { class: "filters", role: "search" },
    () => go(path, enteredQuery()),
    controls.map(({ label, control }) => field(label, control)),
    h("button", { type: "submit", class: "primary" }, "Filter"),
    filtered && h("a", { class: "clear", href: href(path) }, "Clear"),
  );
  return {
    element,
    query,
    filtered,

    /** Applies what has been typed but not yet submitted, and gives it as a query and in words. */
    apply() {
      const typed = enteredQuery();
      if (href(path, typed) !== href(path, query)) go(path, typed);
      const words = entered().map(
        ({ label, value }) => `${label.toLowerCase()} “${brief(value, 120)}”`,
      );
      return { query: typed, words: words.join(", ") };
    },
  };
}

/** @param {string} id */
export function findBox(id) {
  const box = input({
    type: "search",
    name: "id",
    value: id,
    required: true,
    placeholder: "Entity id, event id or #number",
    "aria-label": "Entity id, event id or #number",
  });
  return form(
    { class: "find", role: "search" },
    () => go("find", { id: box.value.trim() }),
    box,
    h("button", { type: "submit", class: "primary" }, "Find"),
  );
}
