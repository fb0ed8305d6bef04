import { h, update } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { badge, empty } from "./blocks.js";
import { table } from "./table.js";

/** @import { Layout } from "./table.js" */

/** How long after the pointer has left the rows still hold. A finger leaves after every tap. */
const GRACE_MS = { mouse: 400, touch: 3000 };

const releases = new EventTarget();
/** The table that the pointer is on. @type {HTMLElement | null} */
let pointedAt = null;
let release = 0;

/**
 * A table whose items change while it is shown. Under the pointer its rows keep their places and
 * sizes: their cells are kept fresh, a row that has gone is dimmed, and new ones wait.
 * @template T
 * @param {Layout<T>} layout @param {AbortSignal} signal @param {{marksGone?: boolean}} [options]
 */
export function steadyTable(layout, signal, { marksGone = true } = {}) {
  const body = h("div", {}, empty("Loading…"));
  const note = badge("", "plain");
  const element = h("div", { class: "steady" }, body);
  /** @type {{items: T[], none: () => Node} | null} */
  let latest = null;
  /** @type {T[]} */
  let shown = [];

  function draw() {
    if (!latest || isAbovePointer(element)) return;
    const fresh = new Map(latest.items.map((item) => [layout.key(item), item]));
    const held = pointedAt === element && shown.length > 0 && fresh.size > 0;
    pinCells(body, held);
    shown = held
      ? shown.map((item) => fresh.get(layout.key(item)) ?? item)
      : withFocusedRow(latest.items);
    /** @param {T} item */
    const isGone = (item) => !fresh.has(layout.key(item));
    update(
      body,
      shown.length > 0 ? table(layout, shown, marksGone ? isGone : undefined) : latest.none(),
    );
    const waiting = fresh.size - shown.filter((item) => !isGone(item)).length;
    update(note, `Holding still · ${counted(waiting, "new row")}`);
    if (waiting > 0) element.append(note);
    else note.remove();
  }

  /** The row that has the keyboard's focus stays until the focus moves on. @param {T[]} items */
  function withFocusedRow(items) {
    const key = body.querySelector("tr:has(:focus-visible)")?.getAttribute("data-key");
    /** @param {T} item */
    const isFocused = (item) => String(layout.key(item)) === key;
    const row = shown.find(isFocused);
    if (!row || items.length === 0 || items.some(isFocused)) return items;
    return items.toSpliced(shown.indexOf(row), 0, row);
  }

  followPointer(element, signal);
  releases.addEventListener("release", draw, { signal });
  return {
    element,

    /** @param {T[]} items @param {() => Node} none what to show if there are none */
    show(items, none) {
      latest = { items, none };
      draw();
    },

    /** Lets the next items replace the rows, pointer or not, since the user asked for others. */
    forget() {
      shown = [];
    },
  };
}

/** @param {HTMLElement} element @param {AbortSignal} signal */
function followPointer(element, signal) {
  const hold = () => {
    clearTimeout(release);
    pointedAt = element;
  };
  const letGo = () => {
    if (pointedAt !== element) return;
    pointedAt = null;
    releases.dispatchEvent(new Event("release"));
  };
  element.addEventListener("pointermove", hold);
  element.addEventListener("pointerdown", hold);
  element.addEventListener("pointerleave", ({ pointerType }) => {
    release = setTimeout(letGo, pointerType === "touch" ? GRACE_MS.touch : GRACE_MS.mouse);
  });
  signal.addEventListener("abort", letGo);
}

/** A table that grew or shrank there would move the one under the pointer. @param {Node} element */
function isAbovePointer(element) {
  return (
    pointedAt !== null &&
    (pointedAt.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING) !== 0
  );
}

/** Keeps new text from resizing rows and columns. @param {HTMLElement} body @param {boolean} pinned */
function pinCells(body, pinned) {
  /** @type {HTMLElement[]} */
  const cells = [...body.querySelectorAll(/** @type {"div"} */ ("td > div"))];
  const sizes = pinned ? cells.map((cell) => cell.getBoundingClientRect()) : [];
  cells.forEach((cell, index) => {
    const size = sizes[index];
    if (size) Object.assign(cell.style, { width: `${size.width}px`, height: `${size.height}px` });
    else cell.removeAttribute("style");
  });
}
