/** @import { Query } from "./types.js" */

/** @param {Query} [query] empty values are left out */
export function queryString(query = {}) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value || value === 0) parameters.set(name, String(value));
  }
  return parameters.size > 0 ? `?${parameters}` : "";
}

/** @param {string} path @param {Query} [query] */
export function href(path, query) {
  return `#/${path}${queryString(query)}`;
}

/** Goes to a page, and reloads it if it is already shown. @param {string} path @param {Query} [query] */
export function go(path, query) {
  const target = href(path, query);
  if (location.hash === target) {
    dispatchEvent(new HashChangeEvent("hashchange"));
  } else {
    location.hash = target;
  }
}

/** Adds a step to the browser's history, and keeps the page as it is. @param {Query} changes */
export function amendRoute(changes) {
  const { path, query } = currentRoute();
  history.pushState(null, "", href(path, { ...Object.fromEntries(query), ...changes }));
}

export function currentRoute() {
  const [path = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, query: new URLSearchParams(query.join("?")) };
}
