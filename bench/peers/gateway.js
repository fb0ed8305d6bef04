import { createServer } from "node:http";
import { Pool } from "undici";

export const settings = JSON.parse(process.argv[2]);

// A database connection for every client lets PostgreSQL flush the most commits together.
export const POOL_SIZE = 64;

const webhook = new URL(settings.webhookUrl);
const webhookPool = new Pool(webhook.origin, { connections: settings.concurrency });

export function keyOf(event) {
  return `${event.event_type}/${event.entity_id}`;
}

/** How long an event is held: by the first rule that matches it, or else not at all. */
export function windowMsOf(event) {
  const rule = settings.rules.find(({ match }) => match === "*" || match === event.event_type);
  return rule?.windowMs ?? 0;
}

export async function deliver(event) {
  const { statusCode, body } = await webhookPool.request({
    method: "POST",
    path: webhook.pathname,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(event),
  });
  await body.dump();
  if (statusCode >= 300) {
    throw new Error(`The webhook answered ${statusCode}`);
  }
}

/** Puts the least HTTP in front of a queue. Any GET but /held is the health check. */
export function serve({ addOne, addMany, held }) {
  async function route(request, text) {
    if (request.method === "GET") {
      return [200, request.url === "/held" ? await held() : {}];
    }
    const body = JSON.parse(text);
    await (Array.isArray(body) ? addMany(body) : addOne(body));
    return [202, { accepted: body.length ?? 1 }];
  }

  createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", async () => {
      const [status, answer] = await route(request, Buffer.concat(chunks).toString()).catch(fail);
      response.statusCode = status;
      response.end(JSON.stringify(answer));
    });
  }).listen(settings.port, "127.0.0.1");
}

function fail(error) {
  console.error(error);
  return [500, { error: error.message }];
}
