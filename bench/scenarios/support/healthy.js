// The healthy traffic of the isolation scenario, and its receiver. They run in a thread of their
// own, or the time that it takes to play the neighbours would count as the gateway's.

import { createServer } from "node:http";
import { eventFor } from "../../lib/events.js";
import { listenOnLoopback } from "../../lib/ports.js";
import { quantile } from "../../lib/statistics.js";
import { waitUntil } from "../../lib/wait.js";
import { PATIENCE_MS } from "./gateway.js";
import { atPace } from "./load.js";
import { insist } from "./neighbours.js";

const A_SECOND = 100;
const SLOW_MS = 50;

const seenAt = new Map();
let hanging = new Set();
let isSending = false;

/** One receiver for the healthy and their neighbours, so that they compete for one sink's calls. */
export async function startReceiver() {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const entityId = JSON.parse(Buffer.concat(chunks).toString()).entity_id;
      if (!hanging.has(entityId)) {
        seenAt.set(entityId, seenAt.get(entityId) ?? performance.now());
        setTimeout(() => response.writeHead(204).end(), entityId.startsWith("slow") ? SLOW_MS : 0);
      }
    });
  });
  return { url: `http://127.0.0.1:${await listenOnLoopback(server)}/hook` };
}

export function hangOn(entities) {
  hanging = new Set(entities);
}

export function forget(entities) {
  for (const entityId of entities) {
    seenAt.delete(entityId);
  }
}

export function untilSeen(entities) {
  const hasAll = () => entities.every((entityId) => seenAt.has(entityId));
  return waitUntil("webhooks", hasAll, PATIENCE_MS);
}

/**
 * Sends until it is stopped, and gives the p99 from post to receiver. Every other event passes
 * through a window, whose length does not count.
 */
export async function send(url, round, windowMs) {
  const due = new Map();
  const sendOne = (n) => {
    const entityId = `healthy-${round}-${n}`;
    const isHeld = n % 2 === 1;
    due.set(entityId, performance.now() + (isHeld ? windowMs : 0));
    const event = eventFor(entityId, { event_type: isHeld ? "held" : "passed" });
    return insist(url, JSON.stringify(event));
  };
  isSending = true;
  await atPace(A_SECOND, () => !isSending, sendOne);
  await untilSeen([...due.keys()]);
  const lateMs = [...due].map(([entityId, at]) => seenAt.get(entityId) - at);
  return quantile(lateMs, 0.99);
}

export function stop() {
  isSending = false;
}
