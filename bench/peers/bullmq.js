import { Queue, Worker } from "bullmq";
import { deliver, keyOf, serve, settings, windowMsOf } from "./gateway.js";

const { concurrency } = settings;

export async function serveBullmq(connection, backend) {
  const queue = new Queue("bench", { connection }, backend);
  await queue.waitUntilReady();
  const workerOptions = { connection, concurrency, removeOnComplete: { count: 0 } };
  const worker = new Worker("bench", (job) => deliver(job.data), workerOptions, backend);
  worker.on("error", console.error);
  await worker.waitUntilReady();

  serve({
    addOne: (event) => queue.add("event", event, optionsFor(event)),
    addMany: (events) =>
      queue.addBulk(events.map((data) => ({ name: "event", data, opts: optionsFor(data) }))),
    // A replaced job leaves no trace, so only windows can be counted.
    held: async () => ({ windows: await queue.getDelayedCount() }),
  });
}

function optionsFor(event) {
  const windowMs = windowMsOf(event);
  if (windowMs === 0) {
    return {};
  }
  const deduplication = { id: keyOf(event), ttl: windowMs, extend: true, replace: true };
  return { delay: windowMs, deduplication };
}
