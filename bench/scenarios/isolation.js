import { setTimeout as sleep } from "node:timers/promises";
import { entityIds } from "../lib/events.js";
import { startThread } from "../lib/thread.js";
import { WARM_UP_SECONDS } from "../workloads/ingest.js";
import { source, webhook } from "./support/gateway.js";
import { ingestLoad, ratesInTurn, SINGLE } from "./support/load.js";
import { BURST, NEIGHBOURS, postAllOf, SINKS, SOURCES } from "./support/neighbours.js";

const HEAP_MB = 256;
const WINDOW_MS = 100;
const GOAL = { atMost: 250 };

/** Bad neighbours, one by one and then all together, beside steady healthy traffic. */
export async function isolation(stage) {
  const database = await stage.createDatabase();
  const healthy = startThread(new URL("support/healthy.js", import.meta.url));
  const receiver = await healthy("startReceiver");
  const idle = Object.fromEntries(
    entityIds("idle", 200).map((name) => [name, webhook(receiver, { match: name })]),
  );
  const held = { match: "held", strategy: "debounce", window: `${WINDOW_MS}ms` };
  const out = webhook(receiver, { sources: ["healthy", "busy"], timeout: "5s" });
  const config = {
    database: { url: database.url },
    sources: { healthy: source(held), ...SOURCES },
    sinks: { out, ...SINKS, ...idle },
  };
  const gateway = await stage.serve(config, HEAP_MB);
  const past = entityIds("slow-past", stage.scaled(BURST));
  await postAllOf(gateway, "busy", past);
  await healthy("untilSeen", past);

  let rounds = 0;
  async function beside(title, ...neighbours) {
    const setup = { stage, gateway, database, healthy, past, round: `round${rounds++}` };
    const [p99] = await Promise.all([
      healthy("send", gateway.ingestUrl("healthy"), setup.round, WINDOW_MS),
      Promise.all(neighbours.map((play) => play(setup))).finally(() => healthy("stop")),
    ]);
    stage.figures.add(`Post to receiver, p99. ${title}`, p99, "ms", GOAL);
  }
  await beside("No neighbour", () => sleep(stage.scaled(10) * 1000));
  for (const [title, play] of Object.entries(NEIGHBOURS)) {
    await beside(title, play);
  }
  await beside("All of them together", ...Object.values(NEIGHBOURS));
  await gateway.untilDelivered("out");
  await gateway.stop();

  await measureIdleSinks(stage, idle);
}

/** Both gateways are new, so that neither is warmer than the other. */
async function measureIdleSinks(stage, idle) {
  const loads = [];
  let database;
  for (const sinks of [{}, idle]) {
    database = await stage.createDatabase();
    const config = { database: { url: database.url }, sources: { load: source() }, sinks };
    loads.push(ingestLoad(stage, (await stage.serve(config, HEAP_MB)).ingestUrl("load")));
  }
  for (const load of loads) {
    await load.pass(SINGLE, WARM_UP_SECONDS);
  }
  const [baseline, rate] = await ratesInTurn(stage, loads, SINGLE);
  stage.figures.add("Ingest with no sink", baseline, "events/s");
  stage.figures.addShare("With 200 sinks that match nothing", rate, baseline, 0.7);
  loads[1].check(await database.number("SELECT count(*) FROM events WHERE source = 'load'"));
}
