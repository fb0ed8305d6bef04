import { h, update } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { onTableLeft, pointedRow } from "../lib/pointer.js";
import { badge, empty } from "./blocks.js";
import { keyed, table } from "./table.js";

/** @import { Layout } from "./table.js" */

/**
 * A table whose items change while it is shown. While the pointer or the keyboard's focus is on one
 * of its rows, it keeps the same rows in the same order. Their cells are still refreshed, a row that
 * has left the list says so in place of its cells, and new rows wait.
 * @template T
 * @param {Layout<T>} layout @param {AbortSignal} signal
 */
export function steadyTable(layout, signal) {
  const element = h("div", { class: "steady" }, empty("Loading…"));
  /** @type {{items: T[], none: () => Node, others: T[] | null} | null} */
  let latest = null;
  /** @type {Map<string, T>} */
  let shown = new Map();

  function isHeld() {
    const inUse = element.contains(pointedRow) || element.querySelector("tbody :focus-visible");
    return Boolean(inUse) && shown.size > 0;
  }

  function draw() {
    if (!latest) return;
    const { items, none, others } = latest;
    const listed = keyed(layout, items);
    const known = new Map([...keyed(layout, others ?? []), ...listed]);
    shown =
      isHeld() && known.size > 0
        ? new Map([...shown].map(([key, old]) => [key, known.get(key) ?? old]))
        : listed;
    /** @param {string} key */
    const absence = (key) =>
      !layout.immutable && !known.has(key) && (others ? "Gone" : "No longer on this page");
    const waiting = [...listed.keys()].filter((key) => !shown.has(key)).length;
    update(
      element,
      shown.size > 0 ? table(layout, shown, absence) : none(),
      waiting > 0 && badge(`Holding still · ${counted(waiting, "new row")}`, "plain"),
    );
  }

  onTableLeft(signal, draw);
  return {
    element,

    /**
     * @param {T[]} items @param {() => Node} none what to show if there are none
     * @param {T[] | null} [others] the held rows that are on other pages now; null if not known
     */
    show(items, none, others = []) {
      latest = { items, none, others };
      draw();
    },

    /** The keys of the rows that must stay where they are. */
    heldKeys: () => (isHeld() ? [...shown.keys()] : []),

    /** Lets the next items replace the rows, pointer or not, since the user asked for others. */
    forget() {
      shown = new Map();
    },
  };
}
