/** @import { Role } from "./types.js" */

// Gateways under different paths of one host share the browser's storage, so keys have the path.
const PREFIX = `lull${location.pathname}`;
const ROLES = ["monitor", "viewer", "operator", "admin"];

/** The pages that show no event's data, entity or key. */
const MONITOR_PAGES = ["", "nodes", "sources", "sinks", "sink", "watches"];

/** What this tab keeps while it is signed in. */
export const stored = {
  /** @param {string} key */
  get: (key) => sessionStorage.getItem(PREFIX + key),
  /** @param {string} key @param {string} value */
  set: (key, value) => sessionStorage.setItem(PREFIX + key, value),
  /** @param {string} key */
  remove: (key) => sessionStorage.removeItem(PREFIX + key),
};

// The token is not a cookie, so the browser never sends it by itself and no other site can use it.
export const session = {
  /** The token's name and role, which a reload of the gateway may change. */
  caller: { name: "", role: /** @type {Role} */ ("monitor") },
  token: () => stored.get("token"),
  /** @param {string} token */
  begin: (token) => stored.set("token", token),
  end() {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith(PREFIX) && !key.includes("/", PREFIX.length)) {
        sessionStorage.removeItem(key);
      }
    }
  },
};

/** Whether the caller has this role or a higher one. The gateway checks too. @param {Role} role */
export const may = (role) => ROLES.indexOf(session.caller.role) >= ROLES.indexOf(role);

/** @param {string} page */
export const mayOpen = (page) => may("viewer") || MONITOR_PAGES.includes(page);
