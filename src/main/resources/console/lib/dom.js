import { keepRowUnderPointer } from "./pointer.js";

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes */
/** @typedef {Map<string, EventListener>} Listeners */

/** @type {WeakMap<Element, Listeners>} */
const listeners = new WeakMap();

/**
 * Makes an element. Strings become text nodes: the console has no way to turn text into markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} [attributes] @param {...Child} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Gives an element new children by changing the nodes that it has, so that a refresh takes neither
 * the focus nor a selection away. Siblings that stand for different things need a `data-key`.
 * @param {HTMLElement} parent @param {...Child} children
 */
export function update(parent, ...children) {
  const focused = document.activeElement;
  keepRowUnderPointer(() => patchChildren(parent, nodes(children)));
  // If the focused element has gone, keyboard navigation would restart at the top of the page.
  if (focused && !focused.isConnected) {
    parent.tabIndex = -1;
    parent.focus({ preventScroll: true });
  }
}

/** @param {Element} parent @param {Node[]} wanted */
function patchChildren(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes], identity);
  const patched = wanted.map((node) => patch(spare.get(identity(node))?.shift(), node));
  for (const old of [...spare.values()].flat()) old.remove();
  // Moving a node would blur it, so the others move around the one that has the focus.
  let place = parent.firstChild;
  for (const node of patched) {
    if (node === place || (node.parentNode === parent && node.contains(document.activeElement))) {
      place = node.nextSibling;
    } else {
      parent.insertBefore(node, place);
    }
  }
}

/** Changes an old node to equal a fresh one. @param {Node | undefined} old @param {Node} fresh */
function patch(old, fresh) {
  if (!old || old === fresh) return fresh;
  if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    listen(old, listeners.get(fresh) ?? new Map());
    patchChildren(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : "text";
}

/** Replaces an element's listeners. @param {Element} element @param {Listeners} wanted */
function listen(element, wanted) {
  for (const [type, old] of listeners.get(element) ?? []) element.removeEventListener(type, old);
  for (const [type, listener] of wanted) element.addEventListener(type, listener);
  listeners.set(element, wanted);
}

/** @param {Child[]} children @returns {Node[]} */
function nodes(children) {
  return children
    .flat(2)
    .filter((child) => child !== null && child !== undefined && child !== false)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  /** @type {Listeners} */
  const wanted = new Map();
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      wanted.set(name.replace(/^on/, ""), value);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  if (wanted.size > 0) listen(element, wanted);
  for (const node of nodes(children)) element.append(node);
  return element;
}
