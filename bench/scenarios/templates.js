import { entityIds } from "../lib/events.js";
import { ACCEPT, startReceiver } from "../lib/receiver.js";
import { median, repeat } from "../lib/statistics.js";
import { waitUntil } from "../lib/wait.js";
import { deliver } from "../workloads/delivery.js";
import { WARM_UP_SECONDS } from "../workloads/ingest.js";
import { PATIENCE_MS, source, webhook } from "./support/gateway.js";

const ENTITY_IDS = /"entity_id":"([^"]+)"/g;

/** What templates cost a webhook sink, and what lists gain it. */
export async function templates(stage) {
  const database = await stage.createDatabase();
  const receiver = await startListReceiver();
  const settings = {
    plain: {},
    templated: {
      method: "#{data.status == 'gone' ? 'DELETE' : 'PUT'}",
      url: `${receiver.url}/#{entity_id}?revision=#{data.revision}`,
      headers: { "X-Editor": "#{data.editor.id}" },
      payload: {
        entity_id: "#{entity_id}",
        text: "#{data.title} (#{#join(data.changed, ', ')}) in #{data.folder}",
        editor: "#{data.editor}",
      },
    },
    lists: { batch: { size: 100 } },
  };
  const names = Object.keys(settings);
  const byName = (value) => Object.fromEntries(names.map((name) => [name, value(name)]));
  const gateway = await stage.serve({
    database: { url: database.url },
    sources: byName(() => source()),
    sinks: byName((name) => webhook(receiver, { sources: [name], ...settings[name] })),
  });

  let passes = 0;
  const pass = async (name) => {
    const setup = { gateway: { ingestUrl: gateway.ingestUrl(name) }, receiver };
    const { rate } = await deliver(setup, entityIds(`pass${passes++}`, stage.scaled(40_000)));
    await gateway.untilDelivered(name);
    return rate;
  };
  // They take turns, so that a JVM that still warms up favours none.
  const round = () => repeat(names.length, (index) => pass(names[index]));
  const warmUntil = performance.now() + stage.scaled(WARM_UP_SECONDS) * 1000;
  while (performance.now() < warmUntil) {
    await round();
  }
  const rounds = await repeat(stage.scaled(3), round);
  const [plain, templated, lists] = names.map((_, at) => median(rounds.map((rates) => rates[at])));

  stage.figures.add("The envelope, to a fixed URL", plain, "events/s");
  stage.figures.addShare("A templated method, URL, header and body", templated, plain, 0.8);
  stage.figures.addShare("Lists of 100", lists, plain, 3);
}

/** Like the plain receiver, but every entity in a body has arrived, and not only its first. */
async function startListReceiver() {
  const arrivals = new Map();
  const { url } = await startReceiver((_, body) => {
    const now = performance.now();
    for (const [, entityId] of body.matchAll(ENTITY_IDS)) {
      arrivals.set(entityId, now);
    }
    return ACCEPT;
  });

  async function takeArrivals(entities) {
    await waitUntil("the events", () => arrivals.size >= entities.length, PATIENCE_MS);
    const times = entities.map((entityId) => arrivals.get(entityId));
    if (times.includes(undefined)) {
      throw new Error("Got other events than those that were posted");
    }
    arrivals.clear();
    return times;
  }
  return { url, takeArrivals };
}
