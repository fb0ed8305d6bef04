import { entityIds } from "../lib/events.js";
import { ACCEPT, startReceiver } from "../lib/receiver.js";
import { max, median, repeat } from "../lib/statistics.js";
import { waitUntil } from "../lib/wait.js";
import { deliver } from "../workloads/delivery.js";
import { WARM_UP_SECONDS } from "../workloads/ingest.js";
import { PATIENCE_MS, source, webhook } from "./support/gateway.js";
import { postEach } from "./support/load.js";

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
  const newEntities = () => entityIds(`pass${passes++}`, stage.scaled(40_000));

  /** From the first post to the last arrival, which ingest's share of the processor bounds. */
  async function whilePosting(name) {
    const setup = { gateway: { ingestUrl: gateway.ingestUrl(name) }, receiver };
    return (await deliver(setup, newEntities())).rate;
  }

  /** Delivery alone: the events are posted while the sink is paused. */
  async function fromBacklog(name) {
    const entities = newEntities();
    await gateway.call(`POST /api/sinks/${name}/pause`);
    await postEach(gateway.ingestUrl(name), entities);
    const startedAt = performance.now();
    await gateway.call(`POST /api/sinks/${name}/resume`);
    return (entities.length * 1000) / (max(await receiver.takeArrivals(entities)) - startedAt);
  }

  // They take turns, so that a JVM that still warms up favours none.
  const round = (pass) =>
    repeat(names.length, async (index) => {
      const rate = await pass(names[index]);
      await gateway.untilDelivered(names[index]);
      return rate;
    });
  const warmUntil = performance.now() + stage.scaled(WARM_UP_SECONDS) * 1000;
  while (performance.now() < warmUntil) {
    await round(whilePosting);
  }
  const ways = { "While posting": whilePosting, "From a backlog": fromBacklog };
  for (const [way, pass] of Object.entries(ways)) {
    const rounds = await repeat(stage.scaled(3), () => round(pass));
    const [plain, templated, lists] = names.map((_, at) => median(rounds.map((row) => row[at])));
    stage.figures.add(`${way}: the envelope, to a fixed URL`, plain, "events/s");
    stage.figures.addShare(`${way}: a templated request`, templated, plain, 0.8);
    stage.figures.addShare(`${way}: lists of 100`, lists, plain, 3);
  }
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
