import { parseAnswer } from "./json.js";
import { queryString } from "./route.js";
import { session } from "./session.js";

/** @import { Query } from "./types.js" */
/** @typedef {{query?: Query, body?: object, signal?: AbortSignal, token?: string}} Options */

// The address is relative to the page, so that the console works under any path prefix.
const API = "api";
const TIMEOUT_MS = 30_000;

export class ApiError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

let refused = () => {};

/** @param {() => void} listener called when the session's token stops working */
export function onRefused(listener) {
  refused = listener;
}

/** @param {string} method @param {string} path @param {Options} options */
export async function request(method, path, { query, body, signal, token }) {
  const headers = new Headers({ Authorization: `Bearer ${token ?? session.token()}` });
  if (body) headers.set("Content-Type", "application/json");
  const response = await fetch(`${API}${path}${queryString(query)}`, {
    method,
    headers,
    signal,
    body: body && JSON.stringify(body),
    cache: "no-store",
  }).catch(() => {
    throw new ApiError(0, "The gateway does not answer.");
  });
  if (response.ok) return response;
  // A proxy's error page is not an RFC 9457 problem, and may not be JSON.
  const problem = await response.json().catch(() => null);
  if (response.status === 401 && token === undefined && session.token() !== null) refused();
  throw new ApiError(response.status, problem?.detail ?? `The answer was ${response.status}.`);
}

/**
 * @template T
 * @param {string} method @param {string} path @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function call(method, path, options = {}) {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const signal = options.signal ? AbortSignal.any([options.signal, timeout]) : timeout;
  const response = await request(method, path, { ...options, signal });
  return /** @type {T} */ (parseAnswer(await response.text()));
}

/**
 * Repeats a deletion that the gateway does in batches, and gives the total.
 * @param {string} path @param {Query} [query]
 */
export async function deleteAll(path, query) {
  let total = 0;
  for (;;) {
    /** @type {{count: number, more: boolean}} */
    const { count, more } = await call("DELETE", path, { query });
    total += count;
    if (!more) return total;
  }
}

/** @param {string} name */
export const sinkPath = (name) => `/sinks/${encodeURIComponent(name)}`;

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
