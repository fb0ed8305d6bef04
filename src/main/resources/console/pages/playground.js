import { call, messageOf } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { status } from "../lib/status.js";
import { action } from "../parts/actions.js";
import { failure, heading } from "../parts/blocks.js";
import { field, form, select } from "../parts/forms.js";
import { trialReport } from "../parts/trial-report.js";

/** @import { Page, Trial } from "../lib/types.js" */

const EXAMPLE_RULES = '- match: "*"\n  strategy: debounce\n  window: 5s';
const EXAMPLE_EVENT =
  '{"event_type": "doc.updated", "entity_id": "d1", "occurred_at": "2027-01-01T10:00:00Z"}';

/** @type {Page} */
export function playgroundPage(query, signal) {
  const names = status.sources.map((source) => source.name);
  const name = query.get("source") ?? names[0] ?? "";
  const path = `/sources/${encodeURIComponent(name)}`;
  const source = select("source", names, name);
  const rules = editor("rules", 14, EXAMPLE_RULES);
  const events = editor("events", 4, EXAMPLE_EVENT);
  const errorBox = h("div", { id: "error" });
  const report = h("div", { class: "page report" });
  let latest = 0;
  const draft = draftOf(name, [rules, events]);

  async function run() {
    const requestNumber = ++latest;
    const body = { rules: rules.value.trim() ? rules.value : "[]", events: events.value };
    try {
      /** @type {Trial} */
      const trial = await call("POST", `${path}/simulate`, { body, signal });
      if (requestNumber !== latest) return;
      showError(null);
      report.replaceChildren(...trialReport(trial, body.events.trim() !== ""));
    } catch (error) {
      if (requestNumber === latest) showError(messageOf(error));
    }
  }

  async function reset() {
    try {
      /** @type {{yaml: string}} */
      const present = await call("GET", `${path}/rules`, { signal });
      rules.value = present.yaml;
      draft.forget(rules);
      await run();
    } catch (error) {
      showError(messageOf(error));
      update(report);
    }
  }

  /** @param {string | null} message */
  function showError(message) {
    const line = Number(message?.match(/^rules:(\d+):/)?.[1]);
    update(errorBox, message && failure(message.replace(/^rules:(\d+):/, "Line $1:")));
    rules.setAttribute("aria-invalid", String(message?.startsWith("rules:") ?? false));
    report.classList.toggle("stale", message !== null);
    if (line) pointAtLine(rules, line);
  }

  /** @param {Event} event */
  function onkeydown(event) {
    if (event instanceof KeyboardEvent && event.key === "Enter" && (event.ctrlKey || event.metaKey))
      run();
  }

  source.addEventListener("change", () => go("playground", { source: source.value }));
  if (draft.has(rules)) run();
  else reset();
  return [
    heading(
      "Playground",
      "Try a change to the rules on real events. The gateway's own rules stay as they are.",
    ),
    h(
      "div",
      { class: "playground" },
      form(
        { class: "card", onkeydown },
        run,
        field("Source", source),
        field("Rules, as YAML", rules),
        errorBox,
        field(
          "Events, as NDJSON or an array. Leave empty for this node's recent arrivals.",
          events,
        ),
        h(
          "div",
          { class: "toolbar" },
          h("button", { type: "submit", class: "primary" }, "Simulate"),
          h("button", { type: "button", onclick: reset }, "Reset rules"),
          action("Copy", () => copy(rules)),
          h("small", {}, "Ctrl+Enter"),
        ),
      ),
      report,
    ),
  ];
}

/** @param {string} name @param {number} rows @param {string} placeholder */
function editor(name, rows, placeholder) {
  const plain = { wrap: "off", spellcheck: "false", autocapitalize: "off" };
  return h("textarea", { name, rows, placeholder, "aria-describedby": "error", ...plain });
}

/**
 * Keeps what is typed for as long as the tab is signed in, and puts back what was typed before.
 * @param {string} source @param {HTMLTextAreaElement[]} areas
 */
function draftOf(source, areas) {
  /** @param {HTMLTextAreaElement} area */
  const key = (area) => `lull.playground.${area.name}.${source}`;
  for (const area of areas) {
    area.value = sessionStorage.getItem(key(area)) ?? "";
    area.addEventListener("input", () => {
      try {
        sessionStorage.setItem(key(area), area.value);
      } catch {
        // The text is too large for the browser's storage, and an older draft would mislead.
        sessionStorage.removeItem(key(area));
      }
    });
  }
  return {
    /** @param {HTMLTextAreaElement} area */
    has: (area) => sessionStorage.getItem(key(area)) !== null,
    /** @param {HTMLTextAreaElement} area */
    forget: (area) => sessionStorage.removeItem(key(area)),
  };
}

/** @param {HTMLTextAreaElement} area */
async function copy(area) {
  area.select();
  // navigator.clipboard does not exist on pages that are served over plain HTTP.
  if (!document.execCommand("copy")) await navigator.clipboard.writeText(area.value);
  return "Copied. Paste it under the source's coalesce.";
}

/** @param {HTMLTextAreaElement} area @param {number} line counted from 1 */
function pointAtLine(area, line) {
  const lines = area.value.split("\n").slice(0, line);
  const end = lines.join("\n").length;
  area.focus();
  area.setSelectionRange(end - (lines.at(-1)?.trimStart().length ?? 0), end);
}
