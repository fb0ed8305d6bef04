import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onCleanup, temporaryFolder, withCleanup } from "./cleanup.js";
import { freePort, listenOnLoopback } from "./ports.js";
import { runCommand, startService } from "./service.js";
import { elapsedMs, median, repeat } from "./statistics.js";

const SOURCE = fileURLToPath(new URL("delay.c", import.meta.url));
const PINGS = 300;
// More than this share of the delay is a busy moment, and not the proxy.
const MOST_OVERHEAD = 0.3;

/**
 * Gives a way to put stores `ms` further away: `reach(url)` is the URL to use instead, and
 * `addedMs` is what that was measured to add to a round trip.
 */
export async function distance(ms) {
  if (ms === 0) {
    return { addedMs: 0, reach: async (url) => url };
  }
  const program = join(await temporaryFolder(), "delay");
  await runCommand({ command: "cc", args: ["-O2", "-pthread", "-o", program, SOURCE] });
  const holding = (heldMs) => (url) => startProxy(program, url, heldMs);
  // Waking and copying take time too, for which the proxy holds bytes that much less.
  const overheadMs = (await withCleanup(() => measureAdded(holding(ms)))) - ms;
  const reach = holding(ms - Math.min(overheadMs, ms * MOST_OVERHEAD));
  return { addedMs: await withCleanup(() => measureAdded(reach)), reach };
}

async function startProxy(program, url, ms) {
  const proxied = new URL(url);
  const targetPort = proxied.port;
  proxied.port = String(await freePort());
  await startService({
    name: "The delaying proxy",
    command: program,
    args: [proxied.port, targetPort, String(Math.round(ms * 1000))],
    isReady: (output) => output.includes("listening"),
  });
  return proxied.href;
}

async function measureAdded(reach) {
  const echo = createServer({ noDelay: true }, (socket) => socket.pipe(socket));
  const url = `tcp://127.0.0.1:${await listenOnLoopback(echo)}`;
  onCleanup(() => echo.close());
  return (await roundTripMs(await reach(url))) - (await roundTripMs(url));
}

async function roundTripMs(url) {
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
  const ping = () => {
    socket.write("x");
    return once(socket, "data");
  };
  const times = await repeat(PINGS, () => elapsedMs(ping));
  await once(socket.end(), "close");
  return median(times);
}
