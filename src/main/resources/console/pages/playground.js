import { call, messageOf } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { stored } from "../lib/session.js";
import { status } from "../lib/status.js";
import { action } from "../parts/actions.js";
import { failure, heading } from "../parts/blocks.js";
import { field, form, select } from "../parts/forms.js";
import { trialReport } from "../parts/trial-report.js";

/** @import { Page, Trial } from "../lib/types.js" */

const ERROR_PLACE = /^(rules|watches):(\d+):/;
const EXAMPLE_RULES = '- match: "*"\n  strategy: debounce\n  window: 5s';
const EXAMPLE_WATCH =
  '- name: quiet\n  match: "*"\n  strategy: silence\n  window: 1m\n  release_as: gone.quiet';
const EXAMPLE_EVENT =
  '{"event_type": "doc.updated", "entity_id": "d1", "occurred_at": "2027-01-01T10:00:00Z"}';

/** @type {Page} */
export function playgroundPage(query, signal) {
  const names = status.sources.map((source) => source.name);
  const name = query.get("source") ?? names[0] ?? "";
  const path = `/sources/${encodeURIComponent(name)}`;
  const source = select("source", names, name);
  const rules = editor("rules", 12, EXAMPLE_RULES);
  const watches = editor("watches", 5, EXAMPLE_WATCH);
  const events = editor("events", 4, EXAMPLE_EVENT);
  const errorBox = h("div", { id: "error" });
  const report = h("div", { class: "page report" });
  let latest = 0;
  const draft = draftOf(name, [rules, watches, events]);

  async function run() {
    const requestNumber = ++latest;
    const body = { rules: listOf(rules), watches: listOf(watches), events: events.value };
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

  /** Puts the source's own rules and watches into these editors. @param {HTMLTextAreaElement[]} areas */
  async function reset(areas) {
    try {
      /** @type {{yaml: string, watches: string}} */
      const present = await call("GET", `${path}/rules`, { signal });
      for (const area of areas) {
        area.value = area === rules ? present.yaml : present.watches;
        draft.forget(area);
      }
      await run();
    } catch (error) {
      showError(messageOf(error));
      update(report);
    }
  }

  /** @param {string | null} message */
  function showError(message) {
    const [, faulty, line] = message?.match(ERROR_PLACE) ?? [];
    update(errorBox, message && failure(message.replace(ERROR_PLACE, "Line $2 of the $1:")));
    report.classList.toggle("stale", message !== null);
    for (const area of [rules, watches]) {
      area.setAttribute("aria-invalid", String(area.name === faulty));
      if (area.name === faulty) pointAtLine(area, Number(line));
    }
  }

  /** @param {Event} event */
  function onkeydown(event) {
    if (event instanceof KeyboardEvent && event.key === "Enter" && (event.ctrlKey || event.metaKey))
      run();
  }

  source.addEventListener("change", () => go("playground", { source: source.value }));
  reset([rules, watches].filter((area) => !draft.has(area)));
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
        field("Watches, as YAML", watches),
        field(
          "Events, as NDJSON or an array. Leave empty for this node's recent arrivals.",
          events,
        ),
        h(
          "div",
          { class: "toolbar" },
          h("button", { type: "submit", class: "primary" }, "Simulate"),
          h("button", { type: "button", onclick: () => reset([rules, watches]) }, "Reset"),
          action("viewer", "Copy", () => copy(rules)),
          h("small", {}, "Ctrl+Enter"),
        ),
      ),
      report,
    ),
  ];
}

/** An empty editor means none, where a missing list would mean the source's own. @param {HTMLTextAreaElement} area */
const listOf = (area) => (area.value.trim() ? area.value : "[]");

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
  const key = (area) => `playground.${area.name}.${source}`;
  for (const area of areas) {
    area.value = stored.get(key(area)) ?? "";
    area.addEventListener("input", () => {
      try {
        stored.set(key(area), area.value);
      } catch {
        // The text is too large for the browser's storage, and an older draft would mislead.
        stored.remove(key(area));
      }
    });
  }
  return {
    /** @param {HTMLTextAreaElement} area */
    has: (area) => stored.get(key(area)) !== null,
    /** @param {HTMLTextAreaElement} area */
    forget: (area) => stored.remove(key(area)),
  };
}

/** @param {HTMLTextAreaElement} area */
async function copy(area) {
  area.select();
  // navigator.clipboard does not exist on pages that are served over plain HTTP.
  if (!document.execCommand("copy")) await navigator.clipboard.writeText(area.value);
  return "Copied. Paste the rules under the source's coalesce.";
}

/** @param {HTMLTextAreaElement} area @param {number} line counted from 1 */
function pointAtLine(area, line) {
  const lines = area.value.split("\n").slice(0, line);
  const end = lines.join("\n").length;
  area.focus();
  area.setSelectionRange(end - (lines.at(-1)?.trimStart().length ?? 0), end);
  // A selection does not scroll by itself. Lines are not wrapped, so each has the same height.
  const lineHeight = Number.parseFloat(getComputedStyle(area).lineHeight);
  area.scrollTo(0, line * lineHeight - area.clientHeight / 2);
}
