import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { checkCount } from "../../lib/counts.js";
import { entityIds, eventFor } from "../../lib/events.js";
import { tryPost } from "../../lib/post.js";
import { waitUntil } from "../../lib/wait.js";
import { MB } from "./figures.js";
import { debounced, LONG_WINDOW, PATIENCE_MS, source } from "./gateway.js";
import { bodiesFor } from "./load.js";

const LAYERS = 24;
const CROWD = entityIds("crowd", 300);
const COSTLY = "data.s matches '.*a.*b.*c'";
export const BURST = 8_000;

export const SOURCES = {
  busy: source(),
  wide: debounced(LONG_WINDOW, { aggregation: "merge", max_count: LAYERS }),
  costly: debounced("1s", { when: COSTLY }),
  plain: source(),
  bulky: source(),
  ...Object.fromEntries(CROWD.map((name) => [name, debounced(LONG_WINDOW)])),
};

export const SINKS = {
  unread: { type: "http_pull", auth: "local", sources: ["bulky"] },
  unheard: { type: "sse", auth: "local", sources: ["bulky"] },
  polled: { type: "http_pull", auth: "local", match: "nothing" },
  picky: { type: "http_pull", auth: "local", sources: ["plain"], when: COSTLY },
};

/*
 * Each misbehaves until it is done, and checks that none of its own events was lost. `round` keeps
 * the entities of one run apart from another's.
 */
export const NEIGHBOURS = {
  "A merge of 1,800,000 members": async ({ stage, gateway, database, round }) => {
    const perLayer = stage.scaled(75_000);
    for (let layer = 0; layer < LAYERS; layer++) {
      const members = Array.from({ length: perLayer }, (_, n) => `"k${layer * perLayer + n}":1`);
      const body = `{"event_type":"wide","entity_id":"${round}","data":{${members.join()}}}`;
      await insist(gateway.ingestUrl("wide"), body);
    }
    await untilCount(database, "events WHERE source = 'wide' AND entity_id = $1", [round], 1);
  },

  "60 entities on which the receiver hangs": async ({ stage, gateway, healthy, round }) => {
    const entities = entityIds(`hang-${round}`, 60);
    await healthy("hangOn", entities);
    await postAllOf(gateway, "busy", entities);
    await sleep(stage.scaled(12) * 1000);
    await healthy("hangOn", []);
    await healthy("untilSeen", entities);
  },

  "A flood of 8,000 events to a 50 ms receiver": async ({ stage, gateway, healthy, round }) => {
    const entities = entityIds(`slow-${round}`, stage.scaled(BURST));
    await postAllOf(gateway, "busy", entities);
    await healthy("untilSeen", entities);
  },

  "A replay of as many": async ({ gateway, healthy, past }) => {
    await healthy("forget", past);
    await gateway.call("POST /api/sinks/out/replay", { from_id: 1, to_id: past.length });
    await healthy("untilSeen", past);
  },

  "2 MB to each of 300 sources at once": async ({ stage, gateway, database, round }) => {
    const padding = "x".repeat(stage.scaled(2 * MB));
    const body = Buffer.from(JSON.stringify(eventFor(round, { meta: { padding } })));
    await Promise.all(CROWD.map((name) => insist(gateway.ingestUrl(name), body)));
    const held = "pending_events WHERE source LIKE 'crowd%' AND entity_id = $1";
    await untilCount(database, held, [round], CROWD.length);
  },

  "1,000 long polls whose clients leave": async ({ stage, gateway }) => {
    const polls = [];
    for (let opened = 0; opened < stage.scaled(1_000); opened++) {
      polls.push(
        get(`${gateway.url}/polled/extract?wait=60`, { agent: false }).on("error", () => {}),
      );
      await sleep(1);
    }
    await sleep(2_000);
    for (const poll of polls) {
      poll.destroy();
    }
    await sleep(1_000);
    const { events } = await gateway.call("GET /polled/extract?wait=1");
    checkCount("events at the idle pull sink", events.length, 0);
  },

  "100 clients that stop reading large events": async ({ stage, gateway, database, round }) => {
    const padding = "x".repeat(stage.scaled(2 * MB));
    const send = () =>
      insist(gateway.ingestUrl("bulky"), JSON.stringify(eventFor(round, { meta: { padding } })));
    // A response that is given a listener and never consumed stops the socket's reading.
    const open = (path) =>
      Array.from({ length: stage.scaled(50) }, () =>
        get(gateway.url + path, { agent: false }, () => {}).on("error", () => {}),
      );
    const clients = [...open("/unheard/"), ...open("/unread/extract?wait=10")];
    for (let sent = 0; sent < 8; sent++) {
      await send();
      await sleep(stage.scaled(500));
    }
    await untilCount(database, "events WHERE source = 'bulky' AND entity_id = $1", [round], 8);
    for (const client of clients) {
      client.destroy();
    }
  },

  "2,000 events on which a pattern backtracks, in a rule and in a sink": async (setup) => {
    const { stage, gateway, database, round } = setup;
    const entities = entityIds(round, stage.scaled(2_000));
    const eventOf = (entityId) => ({ ...eventFor(entityId), data: { s: "ab".repeat(300) } });
    await postAllOf(gateway, "costly", entities, eventOf);
    await postAllOf(gateway, "plain", entities, eventOf);
    const stored = `(SELECT source, entity_id FROM events
                     UNION SELECT source, entity_id FROM rejected_events) AS stored
                    WHERE source IN ('costly', 'plain') AND entity_id LIKE $1`;
    await untilCount(database, stored, [`${round}-%`], 2 * entities.length);
    const isJudged = async () => (await gateway.call("GET /picky/extract")).events.length === 0;
    await waitUntil("the picky sink to answer", isJudged, PATIENCE_MS);
  },
};

export async function postAllOf(gateway, name, entities, eventOf) {
  for (const body of bodiesFor(entities, 500, eventOf)) {
    await insist(gateway.ingestUrl(name), body);
  }
}

/** Posts as a sender would, again after each 503. */
export function insist(url, body) {
  const isTaken = async () => {
    const { status, answer } = await tryPost(url, body);
    if (status !== 202 && status !== 503) {
      throw new Error(`${url} answered ${status}: ${answer}`);
    }
    return status === 202;
  };
  return waitUntil(`${url} to take a request`, isTaken, PATIENCE_MS, 1_000);
}

function untilCount(database, rows, values, count) {
  const isAll = async () =>
    (await database.number(`SELECT count(*) FROM ${rows}`, values)) === count;
  return waitUntil(`${count} rows in ${rows}`, isAll, 120_000, 500);
}
