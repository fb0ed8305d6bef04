import { call } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { ask } from "./actions.js";

/** @import { Count, Query } from "../lib/types.js" */

/**
 * Counts the rows of a list, and asks whether to act on them. The result is the gateway's `bound`
 * for that count: an action that passes it on spares every row that came later. It is undefined if
 * the user declines, and throws if there are no rows.
 * @param {{path: string, query?: Query, noun: string, scope?: string}} rows
 * @param {{verb: string, effect: string | ((answer: Count) => string), style?: "danger" | "primary"}} action
 */
export async function confirmCounted({ path, query, noun, scope = "" }, { verb, effect, style }) {
  /** @type {Count} */
  const answer = await call("GET", `${path}/count`, { query });
  const { count, bound } = answer;
  if (count === 0) throw new Error(`There is no ${noun} to ${verb.toLowerCase()}.`);
  const what = `${verb} ${counted(count, noun)}`;
  const said = typeof effect === "string" ? effect : effect(answer);
  const consequence = `${scope} ${said} Any that come after this count are left alone.`;
  return (await ask(`${what}?`, consequence.trim(), what, style)) ? bound : undefined;
}
