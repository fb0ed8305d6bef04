import { messageOf } from "../lib/api.js";
import { h, update } from "../lib/dom.js";
import { may } from "../lib/session.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Role } from "../lib/types.js" */

const NOTICE_MS = 6000;

export const notices = h("div", { class: "notices", role: "status" });

/** @param {string} text @param {"good" | "bad"} tone */
function notify(text, tone) {
  const notice = h("p", { class: tone }, text);
  notices.replaceChildren(notice);
  setTimeout(() => notice.remove(), tone === "bad" ? 2 * NOTICE_MS : NOTICE_MS);
}

/** @type {WeakSet<EventTarget>} */
const busy = new WeakSet();

/**
 * A button that runs `work`, ignores clicks meanwhile, and shows the text or error that results.
 * A caller below `role` gets no button.
 * @param {Role} role @param {string} label @param {() => Promise<string | undefined>} work
 * @param {string} [style]
 */
export function action(role, label, work, style) {
  if (!may(role)) return null;
  /** @param {Event} event */
  const onclick = async (event) => {
    const button = event.currentTarget;
    if (!button || busy.has(button)) return;
    busy.add(button);
    try {
      const outcome = await work();
      if (outcome) notify(outcome, "good");
    } catch (error) {
      notify(messageOf(error), "bad");
    } finally {
      busy.delete(button);
    }
  };
  return h("button", { type: "button", class: style, onclick }, label);
}

/**
 * Makes a double click, or a key that is held down, press a button once. By the second press, another button may be in the same place.
 */
export function pressButtonsOnce() {
  /** @param {Event} event @param {boolean} repeated */
  const drop = (event, repeated) => {
    if (
      repeated &&
      event.target instanceof Element &&
      event.target.closest("button:not([data-repeats])")
    ) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  const early = { capture: true };
  addEventListener("click", (event) => drop(event, event.detail > 1), early);
  addEventListener("keydown", (event) => drop(event, event.repeat && event.key === "Enter"), early);
}

/**
 * Shows a modal dialog, and tells whether it was confirmed. If `submit` fails, the dialog shows why
 * and stays open, with what was entered.
 * @param {string} title @param {Child} content
 * @param {{confirm?: string, dismiss?: string, style?: string,
 *   submit?: () => Promise<void>}} [options]
 * @returns {Promise<boolean>}
 */
export function dialog(title, content, options = {}) {
  const { confirm, dismiss = "Close", style = "danger", submit } = options;
  const errorBox = h("div", { class: "failure", role: "alert", hidden: true });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy.has(form)) return;
    busy.add(form);
    try {
      await submit?.();
      box.close("confirmed");
    } catch (error) {
      update(errorBox, messageOf(error));
      errorBox.hidden = false;
    } finally {
      busy.delete(form);
    }
  };
  const buttons = h(
    "div",
    { class: "actions" },
    h("button", { type: "button", onclick: () => box.close() }, dismiss),
    confirm && h("button", { type: "submit", class: style }, confirm),
  );
  const form = h("form", { onsubmit }, h("h2", {}, title), content, errorBox, buttons);
  const box = h("dialog", { "aria-label": title }, form);
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.addEventListener("close", () => {
      box.remove();
      resolve(box.returnValue === "confirmed");
    });
  });
}

/** @param {string} question @param {Child} consequence @param {string} confirm
 * @param {"danger" | "primary"} [style] */
export function ask(question, consequence, confirm, style = "danger") {
  const dismiss = style === "danger" ? "Keep" : "Not now";
  return dialog(question, h("p", {}, consequence), { confirm, dismiss, style });
}
