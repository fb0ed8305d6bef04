import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { onCleanup } from "./cleanup.js";
import { listenOnLoopback } from "./ports.js";
import { waitUntil } from "./wait.js";

const END_OF_HEAD = "\r\n\r\n";
const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i;
const ENTITY_ID = /"entity_id": ?"([^"]+)"/;
const ARRIVAL_TIMEOUT_MS = 180_000;

export const ACCEPT = Buffer.from(`HTTP/1.1 204 No Content${END_OF_HEAD}`);
export const REFUSE = Buffer.from(`HTTP/1.1 503 Unavailable\r\nContent-Length: 0${END_OF_HEAD}`);
export const HANG = Buffer.alloc(0);

/**
 * Starts a webhook receiver that notes when each entity first arrived. It shares the processor
 * with the system under test, so it parses no more HTTP or JSON than it must. Only a webhook
 * that `answerTo` accepts has arrived.
 */
export function startReceiver(answerTo = () => ACCEPT) {
  return start((arrive) =>
    createServer({ noDelay: true }, (socket) =>
      answerRequests(socket, (body) => {
        const entityId = extract(ENTITY_ID, body);
        const answer = answerTo(entityId, body);
        if (answer === ACCEPT) {
          arrive(entityId);
        }
        return answer;
      }),
    ),
  );
}

/** Starts a receiver as an application would write it, which parses all HTTP and JSON. */
export function startHttpReceiver(idOf = (event) => event.entity_id) {
  return start((arrive) =>
    createHttpServer({ keepAliveTimeout: 60_000 }, (request, response) => {
      const chunks = [];
      request.on("data", (chunk) => chunks.push(chunk));
      request.on("end", () => {
        arrive(idOf(JSON.parse(Buffer.concat(chunks).toString())));
        response.writeHead(204).end();
      });
    }),
  );
}

async function start(serverThatCalls) {
  const arrivals = new Map();
  const server = serverThatCalls((id) => arrivals.has(id) || arrivals.set(id, performance.now()));
  const port = await listenOnLoopback(server);
  onCleanup(() => server.close());

  /** Waits for all these entities, gives their arrival times in order, and forgets them. */
  async function takeArrivals(entityIds) {
    const hasAll = () => arrivals.size >= entityIds.length;
    await waitUntil(`${entityIds.length} webhooks`, hasAll, ARRIVAL_TIMEOUT_MS).catch((error) => {
      throw new Error(`${error.message}, and got ${arrivals.size}`);
    });
    const missing = entityIds.find((entityId) => !arrivals.has(entityId));
    if (missing) {
      throw new Error(`Got other webhooks, but none for ${missing}`);
    }
    const times = entityIds.map((entityId) => arrivals.get(entityId));
    arrivals.clear();
    return times;
  }
  return { url: `http://127.0.0.1:${port}/hook`, takeArrivals };
}

function answerRequests(socket, answerTo) {
  let unread = "";
  // One character a byte, so that Content-Length is also a length in the string.
  socket.setEncoding("latin1");
  // A sender that stops resets its idle connections. A lost webhook shows in takeArrivals.
  socket.on("error", () => {});
  socket.on("data", (text) => {
    unread += text;
    for (let request = firstRequest(unread); request; request = firstRequest(unread)) {
      socket.write(answerTo(request.body));
      unread = unread.slice(request.end);
    }
  });
}

function firstRequest(text) {
  const headEnd = text.indexOf(END_OF_HEAD);
  if (headEnd < 0) {
    return null;
  }
  const bodyStart = headEnd + END_OF_HEAD.length;
  const end = bodyStart + Number(extract(CONTENT_LENGTH, text.slice(0, headEnd)));
  return end <= text.length ? { body: text.slice(bodyStart, end), end } : null;
}

function extract(pattern, text) {
  const match = pattern.exec(text);
  if (!match) {
    throw new Error(`The receiver expected ${pattern} in:\n${text}`);
  }
  return match[1];
}
