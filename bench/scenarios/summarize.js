import { checkCount } from "../lib/counts.js";
import { entityIds, eventFor, requestBodies } from "../lib/events.js";
import { median, repeat, sum } from "../lib/statistics.js";
import { runWrk } from "../lib/wrk.js";
import { debounced, eventsHeld, LONG_WINDOW } from "./support/gateway.js";

const SUMMARIZE = {
  total: { sum: "data.revision" },
  latest: { max: "data.revision" },
  editors: { distinct: "data.editor.id" },
};

const WAYS = [
  { title: "Singly", perRequest: 1, connections: 64 },
  { title: "In requests of 500", perRequest: 500, connections: 4 },
];

/** What three figures of `summarize` cost a debounce rule. */
export async function summarize(stage) {
  const database = await stage.createDatabase();
  const sources = {
    plain: debounced(LONG_WINDOW),
    summarized: debounced(LONG_WINDOW, { summarize: SUMMARIZE }),
  };
  const names = Object.keys(sources);
  const gateway = await stage.serve({ database: { url: database.url }, sources });
  const events = entityIds("doc", 10_000).map((entityId) => eventFor(entityId));
  const acknowledged = [];

  for (const { title, perRequest, connections } of WAYS) {
    const bodies = requestBodies(events, perRequest);
    // The sources alternate, so that a JVM that still warms up favours neither.
    const round = () =>
      repeat(names.length, async (index) => {
        const url = gateway.ingestUrl(names[index]);
        const load = await runWrk({ url, bodies, connections, seconds: stage.scaled(4) });
        acknowledged.push(names[index] === "summarized" ? load.requests * perRequest : 0);
        return (load.requests * perRequest) / load.seconds;
      });
    await repeat(stage.scaled(2), round);
    const rounds = await repeat(stage.scaled(3), round);
    const [plain, summarized] = names.map((_, at) => median(rounds.map((rates) => rates[at])));
    stage.figures.add(`${title}: plain debounce`, plain, "events/s");
    stage.figures.addShare(`${title}: with summarize`, summarized, plain, 0.8);
  }
  const held = await eventsHeld(database, "summarized");
  checkCount("events summarized", held, sum(acknowledged), Number.POSITIVE_INFINITY);
}
