import { once } from "node:events";
import { get } from "node:http";
import { checkCount } from "../../lib/counts.js";
import { repeat } from "../../lib/statistics.js";
import { PATIENCE_MS } from "./gateway.js";

const FRAME_ID = /^id: (\d+)\nevent: message$/gm;

/** Extracts and marks batches until `count` events have come. */
export async function pullAll(gateway, sink, count) {
  const ids = new Set();
  while (ids.size < count) {
    const { batch_id: batch, events } = await gateway.call(`GET /${sink}/extract?wait=30`);
    checkCount("events in a long poll", events.length, 1, count - ids.size);
    for (const { id } of events) {
      ids.add(id);
    }
    const marked = await gateway.call(`POST /${sink}/mark-processed?batch_id=${batch}`);
    checkCount("events marked", marked.marked_count, events.length);
  }
}

/** Connects SSE clients, and gives a function that reads until each has had `count` events. */
export async function openStreams(url, clients, count) {
  const streams = await repeat(clients, async () => {
    const request = get(url, { agent: false, signal: AbortSignal.timeout(PATIENCE_MS) });
    const [response] = await once(request, "response");
    if (response.statusCode !== 200) {
      throw new Error(`${url} answered ${response.statusCode}`);
    }
    return response.setEncoding("latin1");
  });
  return () => Promise.all(streams.map((stream) => readEvents(stream, count)));
}

async function readEvents(stream, count) {
  let unread = "";
  let lastId = 0;
  let received = 0;
  for await (const text of stream) {
    unread += text;
    const end = unread.lastIndexOf("\n\n") + 1;
    for (const [, id] of unread.slice(0, end).matchAll(FRAME_ID)) {
      if (Number(id) <= lastId) {
        throw new Error(`An SSE client got event ${id} after ${lastId}`);
      }
      lastId = Number(id);
      received++;
    }
    unread = unread.slice(end);
    if (received >= count) {
      break;
    }
  }
  checkCount("events at an SSE client", received, count);
}
