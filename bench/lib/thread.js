import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { onCleanup } from "./cleanup.js";

/**
 * Runs a module in a thread with its own event loop and heap, which this one's work cannot stall.
 * Gives a function that calls one of the module's exports there.
 */
export function startThread(moduleUrl) {
  const worker = new Worker(new URL(import.meta.url), { workerData: moduleUrl.href });
  onCleanup(() => worker.terminate());
  const answers = [];
  worker.on("message", ({ id, result }) => answers[id](result));
  return (name, ...args) =>
    new Promise((resolve) => worker.postMessage({ id: answers.push(resolve) - 1, name, args }));
}

// A call that fails is an uncaught error, which ends the whole program.
if (!isMainThread) {
  const exported = await import(workerData);
  parentPort.on("message", async ({ id, name, args }) =>
    parentPort.postMessage({ id, result: await exported[name](...args) }),
  );
}
