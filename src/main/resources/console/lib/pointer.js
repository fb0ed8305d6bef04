/** How long a row counts as pointed at after the pointer has left. A finger leaves after each tap. */
const GRACE_MS = { mouse: 400, touch: 3000 };

const changes = new EventTarget();
let leaving = 0;

/** The table row that the user points at, and so may be about to click. @type {Element | null} */
export let pointedRow = null;

export function followPointer() {
  /** @param {PointerEvent} event */
  const follow = ({ type, target, pointerType }) => {
    const row = type !== "pointerout" && target instanceof Element && target.closest("tbody tr");
    if (row) {
      clearTimeout(leaving);
      leaving = 0;
      pointAt(row);
    } else if (pointedRow && !leaving) {
      leaving = setTimeout(releaseRow, pointerType === "touch" ? GRACE_MS.touch : GRACE_MS.mouse);
    }
  };
  for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerout"])) {
    addEventListener(type, follow);
  }
}

/** Lets the page move freely again, until the pointer next moves over a row. */
export function releaseRow() {
  clearTimeout(leaving);
  leaving = 0;
  document.body.removeAttribute("style");
  pointAt(null);
}

/** @param {AbortSignal} signal @param {() => void} listener called when the pointer leaves a table */
export function onTableLeft(signal, listener) {
  changes.addEventListener("left", listener, { signal });
}

/**
 * Changes the page, and scrolls by as much as that has moved the row under the pointer. Where the
 * page cannot scroll that far, it is padded until the row is released.
 * @param {() => void} change
 */
export function keepRowUnderPointer(change) {
  const row = pointedRow;
  const before = row?.isConnected ? row.getBoundingClientRect().top : null;
  change();
  if (before === null || !row?.isConnected) return;
  const moved = row.getBoundingClientRect().top - before;
  if (Math.abs(moved) < 1) return;
  const top = scrollY + moved;
  const { style } = document.body;
  if (top < 0) style.paddingTop = `${(Number.parseFloat(style.paddingTop) || 0) - top}px`;
  style.minHeight = `${top + innerHeight}px`;
  scrollTo(0, top);
}

/** @param {Element | null} row */
function pointAt(row) {
  const left = pointedRow?.parentNode !== row?.parentNode;
  pointedRow = row;
  if (left) changes.dispatchEvent(new Event("left"));
}
