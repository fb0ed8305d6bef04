import { keyOf, serve } from "./gateway.js";
import { gathering } from "./gather.js";
import { addMany, held } from "./graphile-queue.js";

const CALLS_AT_A_TIME = 2;

const add = gathering((events) => addMany(lastOfEachKey(events)), CALLS_AT_A_TIME);

serve({
  addOne: (event) => add([event]),
  addMany: add,
  // An event that was replaced within one call leaves no trace, so only windows can be counted.
  held: async () => ({ windows: (await held()).windows }),
});

/** One call may name a key only once. The keys are sorted, so that two calls cannot deadlock. */
function lastOfEachKey(events) {
  const byKey = new Map(events.map((event) => [keyOf(event), event]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key));
}
