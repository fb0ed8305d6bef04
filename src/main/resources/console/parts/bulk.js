import { call } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { ask } from "./actions.js";

/** @import { Query } from "../lib/types.js" */

/**
 * Counts the rows of a list, and asks whether to act on them. The result is the gateway's `bound`
 * for that count: an action that passes it on spares every row that came later. It is undefined if
 * the user declines, and throws if there are no rows.
 * @param {{path: string, query?: Query, noun: string, scope?: string}} rows
 * @param {{verb: string, effect: string, style?: "danger" | "primary"}} action
 */
export async function confirmCounted({ path, query, noun, scope = "" }, { verb, effect, style }) {
  /** @type {{count: number, bound: string}} */
  const { count, bound } = await call("GET", `${path}/count`, { query });
  if (count === 0) throw new Error(`There is no ${noun} to ${verb.toLowerCase()}.`);
  const what = `${verb} ${counted(count, noun)}`;
  const consequence = `${scope} ${effect} Any that come after this count are left alone.`;
  return (await ask(`${what}?`, consequence.trim(), what, style)) ? bound : undefined;
}
